/* Keeps the start and the end of a stream, in a fixed amount of memory. */
#pragma once

#include <stdint.h>

#include "base/buf.h"

#define CAPTURE_HEAD 8192
#define CAPTURE_TAIL 16384

struct capture {
    uint64_t total;
    char bytes[CAPTURE_HEAD + CAPTURE_TAIL]; /* the tail is a ring */
};

void capture_add(struct capture *capture, const char *bytes, size_t length);

/* Appends what was kept as valid UTF-8, with a line in place of the middle. Returns how many bytes are left out. */
uint64_t capture_text(const struct capture *capture, struct buf *out);
