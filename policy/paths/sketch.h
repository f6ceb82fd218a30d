/*
 * A sketch sums up the first eight names of a path or a pattern, in a byte each. Sketches show of most patterns that
 * they have nothing to do with a path, so a verdict need not touch most rules, or the pages that hold their text.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Each name sets four bits of its byte. The names from the first wildcard or backslash on set none. */
uint64_t sketch_of_pattern(const char *pattern);

/* Each name sets the other four, which any different choice of four runs into. */
uint64_t sketch_of_path(const char *path);

/* If so, pattern_relate() says UNRELATED, whether or not it ignores case. */
static inline bool sketches_conflict(uint64_t of_pattern, uint64_t of_path)
{
    return of_pattern & of_path;
}
