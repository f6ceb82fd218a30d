/* Finds what a misspelt name was meant to be. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define MAX_KEY_NAME 64

/* How many single edits turn one short word into the other, for "did you mean". Case does not count. */
size_t edit_distance(const char *a, const char *b);

/* Names the key, or for an object the group, that `name` is nearest to. Returns their edit_distance(). */
size_t settings_nearest_key(const char *name, bool is_object, char nearest[MAX_KEY_NAME]);
