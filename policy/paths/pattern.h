/*
 * Path patterns: `*` matches any part of one name, the name `**` matches any number of names, and a backslash makes the
 * next byte literal. A pattern with `**` is called deep.
 */
#pragma once

#include <stdint.h>

#include "base/buf.h"

/* How many names may follow the first `**`. It bounds the work for each name of a path. */
#define MAX_DEEP_NAMES 32

enum relation {
    UNRELATED,
    ABOVE,      /* the path is a folder on the way to every match */
    ABOVE_SOME, /* it is on the way only by virtue of a wildcard */
    ABOVE_DEEP, /* the same in a deep pattern, which may put every folder on the way */
    SAME,
    BELOW,
};

/* Where the absolute, normal `path` stands with respect to what `pattern` matches. */
enum relation pattern_relate(const char *pattern, const char *path, bool ignore_case);

/* How far a pattern has got at the end of a path. Where two paths agree on it, the same names below them match. */
struct pattern_progress {
    const char *rest; /* the names that are still to match, "" if none; NULL if nothing below the path can match */
    uint64_t partial; /* if `rest` starts with `**`: bit N says that the path ends in the N names that follow it */
};

struct pattern_progress pattern_progress(const char *pattern, const char *path, bool ignore_case);

/* Whether the first name of `pattern` is `**`. */
static inline bool pattern_starts_deep(const char *pattern)
{
    return pattern[0] == '*' && pattern[1] == '*' && (pattern[2] == '/' || !pattern[2]);
}

/* The first name that is `**`, or NULL. */
const char *pattern_deep_part(const char *pattern);

/* Whether the first name of `pattern` matches the first name of `name`. */
bool pattern_matches_name(const char *pattern, const char *name, bool ignore_case);

/* Whether it has neither a wildcard nor a backslash, and so reads the same as a path and as a pattern. */
static inline bool pattern_is_plain(const char *text)
{
    return !strchr(text, '*') && !strchr(text, '\\');
}

/* How many bytes come before the first wildcard or backslash. */
static inline size_t pattern_plain_length(const char *pattern)
{
    /* Three searches for one byte take a fraction of the time of one for a set. */
    if (pattern_is_plain(pattern))
        return strlen(pattern);
    return strcspn(pattern, "*\\");
}

/* The first wildcard, or NULL. */
const char *pattern_wildcard(const char *pattern);

/* Appends a pattern that matches only `text`. */
void pattern_quote(struct buf *out, const char *text);

/* Appends `length` bytes of a pattern without their backslashes. */
void pattern_unquote(struct buf *out, const char *pattern, size_t length);
