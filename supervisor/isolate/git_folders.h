/* The git directories that belong to the projects and lie outside them: a linked work tree's, or a submodule's. */
#pragma once

#include "policy/settings/setup.h"

/* Appends those that point back to their project, which are the ones that --git would open. */
int find_git_folders(const struct setup *setup, const char *state, struct strv *folders);
