/* Prints the difference between two files as a unified diff, safe for a terminal. */
#pragma once

#include "base/error.h"

/* Finds a `diff` that no sandboxed command can have put there. */
int find_diff_program(char **ret, struct error *error);

/* Each descriptor is a regular file, or -1 for none. The labels are what the header calls them. */
int print_difference(const char *program, int old, const char *old_label, int new, const char *new_label);
