/* The limits on a command's whole tree, and their names. */
#pragma once

#include <stdint.h>

#include "policy/settings/settings.h"

enum limit {
    LIMIT_NONE,
    LIMIT_MEMORY,
    LIMIT_PROCESSES,
    LIMIT_THREADS, /* which comes with the limit on processes, and goes by its name */
};

/* 0 is no limit. */
struct limits {
    uint64_t memory, processes, threads;
};

struct limits limits_of(const struct settings *settings);

/* As in the report and the log; NULL for LIMIT_NONE. */
const char *limit_name(enum limit limit);
