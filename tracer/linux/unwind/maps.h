/* The mappings of a process, from the text of /proc/PID/maps. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mapping {
    uint64_t start, end, offset, inode;
    bool executable;
    const char *name; /* a path, a label such as [vdso], or "" */
};

struct maps {
    struct mapping *items;
    size_t count;
};

/* Cuts `text` into lines, which the names then point into. */
int maps_parse(char *text, struct maps *maps);
void maps_free(struct maps *maps);

/* The mapping that holds `address`, or NULL. */
const struct mapping *maps_find(const struct maps *maps, uint64_t address);

/* Where the start of `mapping`'s file is mapped, or NULL. */
const struct mapping *maps_head(const struct maps *maps, const struct mapping *mapping);
