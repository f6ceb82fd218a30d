#include "store/undo/remarks.h"

#include "base/text.h"

void remarks_add(struct remarks *remarks, const char *path, char *detail)
{
    char *copy;

    for (size_t i = 0; i < remarks->kept; i++) {
        const struct remark *remark = &remarks->items[i];

        if (equal(remark->path, path) && (!detail || (remark->detail && equal(remark->detail, detail)))) {
            free(detail);
            return;
        }
    }
    remarks->count++;
    if (remarks->kept < MAX_REMARKS)
        copy = strdup(path);
    else
        copy = NULL;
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
