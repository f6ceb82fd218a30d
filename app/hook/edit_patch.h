/* Finds the files in a patch of the `*** Begin Patch` form, which Codex, opencode and Copilot CLI share. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

#define MAX_PATCH_FILES 1000

/* Appends their names. A line that any of those agents could take for a file's header counts as one. */
int patch_read_names(const char *patch, struct strv *written, struct strv *removed, struct error *error);

/* A newly allocated copy without the white space, in Unicode's sense, at its ends. NULL without memory. */
char *trimmed_name(const char *text, size_t length);
