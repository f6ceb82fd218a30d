/* Finds the folders that a run treats as its projects. */
#pragma once

#include "base/error.h"
#include "policy/world.h"

/*
 * Appends the `named` folders with their links resolved. With none named it takes the enclosing git work tree, else
 * the working directory, but never the home folder or one above it: then there is no project.
 */
int find_projects(const struct world *world, const struct strv *named, struct strv *projects, struct error *error);

/* Whether `folder` is the top of a git work tree. */
bool is_work_tree(const struct world *world, const char *folder);
