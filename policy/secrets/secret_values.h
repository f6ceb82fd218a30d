/* The values of variables with secret-looking names, so that they can be masked wherever they turn up. */
#pragma once

#include "base/strv.h"

/* Notes the value of an entry NAME=VALUE, if its name suggests a secret. The number of values is bounded. */
int secret_values_learn(struct strv *values, const char *entry);

/* Flags each byte of `text` that is part of one of the values. A short value counts only as a word of its own. */
void secret_values_find(const struct strv *values, const char *text, bool *hidden);

/* The same for a path, where only long values count. */
void secret_values_find_in_path(const struct strv *values, const char *path, bool *hidden);
