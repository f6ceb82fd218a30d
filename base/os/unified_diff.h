/* Has a `diff` program compare two files. */
#pragma once

#include <stddef.h>

struct diff_side {
    int fd;            /* a regular file, or -1 for none */
    const char *label; /* what the header calls it */
};

/* Takes one line of a unified diff, without its newline. Its bytes are the files' own. */
typedef void diff_line_handler(const char *line, size_t length, void *context);

int unified_diff(const char *program, struct diff_side old, struct diff_side new, diff_line_handler *each_line,
                 void *context);
