#include "policy/remedy.h"

#include "base/text.h"

/* Only files and hosts come several at a time. */
static bool have_like_grants(const struct remedy *a, const struct remedy *b)
{
    if (remedy_grants_hosts(a) && remedy_grants_hosts(b))
        return a->barriers.lacks_rule == b->barriers.lacks_rule && a->barriers.file == b->barriers.file &&
               a->barriers.project == b->barriers.project;
    if (a->kind != REMEDY_GRANT || (remedy_grants_writes(a) && remedy_grants_writes(b)))
        return true;
    return grant_equal(&a->grants[0], &b->grants[0]);
}

bool remedies_are_alike(const struct remedy *a, const struct remedy *b)
{
    return a->kind == b->kind && a->entry == b->entry && have_like_grants(a, b) &&
           text_equal(text_or(a->key, ""), text_or(b->key, "")) &&
           text_equal(text_or(a->detail, ""), text_or(b->detail, ""));
}
