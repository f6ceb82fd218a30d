/* A unified diff of two files. */
#pragma once

#include "base/buf.h"

/* Prints it, safe for a terminal. Each descriptor is a regular file, or -1 for none; the header says a/NAME and b/NAME.
 */
int print_diff(const char *program, int old, const char *old_name, int new, const char *new_name);

/* Appends it as it is. */
int collect_diff(const char *program, int old, const char *old_name, int new, const char *new_name, struct buf *out);
