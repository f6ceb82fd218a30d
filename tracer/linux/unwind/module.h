/* An ELF file that the target has mapped: its segments from the target's memory, its sections from the disk. */
#pragma once

#include <elf.h>

#include "tracer/linux/unwind/maps.h"

struct module {
    uint64_t bias;        /* what is added to the file's addresses */
    uint64_t frame_index; /* where .eh_frame_hdr is in the target, or 0 */
    const char *image;    /* NULL if the file is gone, replaced or unreadable */
    size_t size;
};

/* Reads the target's memory, whole or not at all. */
bool target_read(uint64_t address, void *to, size_t size);

/* The module whose code holds `address`. -ENOENT for code that was made at run time. */
int module_open(const struct maps *maps, uint64_t address, struct module *ret);
void module_close(struct module *module);

/* The function that holds `address`, cut to fit; "" if no symbol covers it. */
void module_function(const struct module *module, uint64_t address, char *name, size_t size);

/* Searches .eh_frame itself, for a module without an index. Gives where the entry for `address` is in the target. */
int module_frame_entry(const struct module *module, uint64_t address, uint64_t *ret);
