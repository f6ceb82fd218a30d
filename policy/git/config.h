/* Reads single values from git's configuration files, without running git. */
#pragma once

#include "policy/world.h"

/*
 * Appends each value of `key` ("core.hookspath": lower case, no subsection) in `file` and in the files that it
 * includes, whatever their conditions. The included files are appended to `includes`, if it is given.
 * A file that cannot be read has no values. One that releases of git read in two ways is appended in both.
 */
int git_config_values(const struct world *world, const char *file, const char *key, struct strv *values,
                      struct strv *includes);

/* A path from git's configuration made absolute: `~/` is the home folder. NULL without memory. */
char *git_config_path(const struct world *world, const char *folder, const char *value);
