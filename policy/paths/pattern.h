/* Path patterns: `*` matches any part of one name, and a backslash makes the next byte literal. */
#pragma once

#include "base/buf.h"

enum relation {
    UNRELATED,
    ABOVE,      /* the path is a folder on the way to every match */
    ABOVE_SOME, /* it is on the way only by virtue of a wildcard */
    SAME,
    BELOW,
};

/* Where the absolute, normal `path` stands with respect to what `pattern` matches. */
enum relation pattern_relate(const char *pattern, const char *path, bool ignore_case);

/* Whether the first name of `pattern` matches the first name of `name`. */
bool pattern_matches_name(const char *pattern, const char *name, bool ignore_case);

/* The first wildcard, or NULL. */
const char *pattern_wildcard(const char *pattern);

/* Appends a pattern that matches only `text`. */
void pattern_quote(struct buf *out, const char *text);

/* Appends `length` bytes of a pattern without their backslashes. */
void pattern_unquote(struct buf *out, const char *pattern, size_t length);
