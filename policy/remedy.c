#include "policy/remedy.h"

#include "base/text.h"

bool remedy_equal(const struct remedy *a, const struct remedy *b)
{
    return a->kind == b->kind && grant_equal(&a->grant, &b->grant) &&
           text_equal(text_or(a->detail, ""), text_or(b->detail, ""));
}
