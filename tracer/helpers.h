/* Where stile's helper programs are: beside stile, or in the libexec folder. They are never looked for on the PATH. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

#define UNWIND_HELPER "stile-unwind"
#define UI_HELPER "stile-ui"

/* Whether it is in a bin folder other than the one that it was built for. The libexec beside that then counts too. */
bool helper_is_relocated(const char *program);

/* Appends the paths where it is looked for, if stile is at `program`. A run must not write any, present or not. */
int helper_list_paths(const char *program, const char *name, struct strv *paths);

/* The first of them that has an executable file, newly allocated. -ENOENT if none has. */
int helper_find(const char *name, char **ret, struct error *error);
