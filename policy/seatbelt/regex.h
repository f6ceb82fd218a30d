/* Turns a path pattern into a regular expression of the plain kind that Seatbelt takes. */
#pragma once

#include "base/buf.h"

enum folding {
    FOLD_NONE,
    FOLD_ASCII,
    FOLD_WIDE, /* also the other characters that APFS takes for ASCII letters, such as a long s */
};

/* Appends, without anchors, an expression for `length` bytes of a pattern. */
void regex_add_pattern(struct buf *out, const char *pattern, size_t length, enum folding folding);
