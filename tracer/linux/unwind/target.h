/* The paused thread as libunwind sees it: accessors over its registers, mappings and memory. */
#pragma once

#include <libunwind.h>

#include "tracer/linux/abi/registers.h"
#include "tracer/linux/unwind/maps.h"

struct target {
    struct registers registers;
    struct maps maps;
    /* Kept by the accessors. */
    uint64_t block_address;
    unsigned char block[4096];
};

/* Puts `cursor` at the innermost frame. Its address space lasts as long as the process. */
int target_begin(struct target *target, unw_cursor_t *cursor);
