/* Prints the difference between two files as a unified diff, safe for a terminal. */
#pragma once

/* Each descriptor is a regular file, or -1 for none. The header calls them a/`old_name` and b/`new_name`. */
int print_diff(const char *program, int old, const char *old_name, int new, const char *new_name);
