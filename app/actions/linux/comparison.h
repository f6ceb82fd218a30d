/* A unified diff of two files. */
#pragma once

#include "base/buf.h"

struct comparison {
    const char *program;
    bool prints;  /* it, safe for a terminal; else `text` gets it as it is */
    size_t limit; /* of that text; 0 for none */

    struct buf text;
    bool is_cut; /* at the limit, after a whole line */
};

#define auto_comparison CLEANUP(comparison_free) struct comparison

void comparison_free(struct comparison *comparison);

/* Each descriptor is a regular file, or -1 for none. The header says a/NAME and b/NAME. */
int compare_files(struct comparison *comparison, int old, const char *old_name, int new, const char *new_name);
