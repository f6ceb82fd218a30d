/* The files of the page. They are built in, as an installed copy could lie where sandboxed commands can write. */
#pragma once

#include <stddef.h>

struct asset {
    const char *path, *type;
    const unsigned char *bytes;
    size_t size;
};

/* Ended by a row without a path. embed.py writes it. */
extern const struct asset assets[];
