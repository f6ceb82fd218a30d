/* A set of kept names, each with a few marks. It is filled first and searched afterwards, and takes 8 bytes a name. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/cleanup.h"

#define KEPT_SET_MARKS 3u

struct kept_set {
    uint64_t *entries; /* the hash of a name, with its marks in the lowest bits */
    size_t count;
    bool is_sorted;
};

#define auto_kept_set CLEANUP(kept_set_free) struct kept_set

void kept_set_free(struct kept_set *set);

int kept_set_add(struct kept_set *set, const char *name, unsigned marks);

/* The name's entry, whose KEPT_SET_MARKS may be changed, or NULL. A name that was added twice gives the same each time.
 */
uint64_t *kept_set_find(struct kept_set *set, const char *name);
