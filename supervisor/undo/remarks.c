#include "supervisor/undo/remarks.h"

#include "base/text.h"

void remarks_add(struct remarks *remarks, const char *path, char *detail)
{
    char *copy;

    for (size_t i = 0; !detail && i < remarks->kept; i++)
        if (equal(remarks->items[i].path, path))
            return;
    remarks->count++;
    copy = remarks->kept < MAX_REMARKS ? strdup(path) : NULL;
    if (copy)
        remarks->items[remarks->kept++] = (struct remark){ .path = copy, .detail = detail };
    else
        free(detail);
}

void remarks_free(struct remarks *remarks)
{
    for (size_t i = 0; i < remarks->kept; i++) {
        free(remarks->items[i].path);
        free(remarks->items[i].detail);
    }
    remarks->kept = remarks->count = 0;
}
