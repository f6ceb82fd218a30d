#include "store/undo/kept_set.h"

#include <errno.h>

#include "store/undo/record.h"

void kept_set_free(struct kept_set *set)
{
    free(set->entries);
    *set = (struct kept_set){ 0 };
}

static uint64_t without_marks(uint64_t entry)
{
    return entry & ~(uint64_t)KEPT_SET_MARKS;
}

int kept_set_add(struct kept_set *set, const char *name, unsigned marks)
{
    if (array_grow(&set->entries, set->count, sizeof(*set->entries)) < 0)
        return -ENOMEM;
    set->entries[set->count++] = without_marks(kept_name_key(name)) | marks;
    set->is_sorted = false;
    return 0;
}

static int by_hash(const void *a, const void *b)
{
    uint64_t first = without_marks(*(const uint64_t *)a), second = without_marks(*(const uint64_t *)b);

    return (first > second) - (first < second);
}

uint64_t *kept_set_find(struct kept_set *set, const char *name)
{
    uint64_t key = kept_name_key(name);

    if (!set->count)
        return NULL;
    if (!set->is_sorted)
        qsort(set->entries, set->count, sizeof(*set->entries), by_hash);
    set->is_sorted = true;
    return bsearch(&key, set->entries, set->count, sizeof(*set->entries), by_hash);
}
