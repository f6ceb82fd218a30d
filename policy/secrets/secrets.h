/* Tells what looks like a token or a password. */
#pragma once

#include "base/strv.h"

/*
 * Appends the words of `argv`, with each secret in them replaced by "***": what looks like one, and the `values` of
 * secret_values.h. A word may be a whole shell line. What it assigns to a secret-looking name is added to `values`.
 */
int mask_secrets(char *const *argv, struct strv *values, struct strv *masked);

/* A copy of `text` with only the `values` masked. NULL without memory. */
char *mask_secret_values(const struct strv *values, const char *text, bool is_path);

/* Whether a variable or an option of this name is likely to hold a secret. */
bool is_secret_name(const char *name, size_t length);
