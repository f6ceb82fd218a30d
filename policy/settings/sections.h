/* Tells which project a section under "projects" in a settings file is for. */
#pragma once

#include "policy/world.h"

#define PROJECTS_KEY "projects"

/* The bytes behind a key of that object, newly allocated. */
char *section_name(const char *key);

/* Whether `name` has a section's form: an absolute path, or one that starts at `~`. No other character is special. */
bool section_name_is_valid(const char *name);

/*
 * Sets `*ret_folder` to the folder that a valid `name` leads to now. `*ret_is_firm` is false if a link on the way
 * could be a sandboxed command's, which would so hand one project's grants to another.
 */
int section_folder(const struct world *world, const char *name, char **ret_folder, bool *ret_is_firm);
