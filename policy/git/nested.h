/*
 * Finds the user's repositories within the projects. No folder is searched: a repository is noticed when a path in it
 * is first judged.
 */
#pragma once

#include "policy/paths/rules.h"
#include "policy/world.h"

/* Tells the repositories that runs have made, which are ordinary files, by the path of their `.git`. Thread-safe. */
struct repository_origin {
    bool (*is_made_by_runs)(void *context, const struct world *world, const char *dot_git);
    void *context;
};

/* Gives the policy its nested rules. `world` has to last as long. */
int protect_nested_repositories(struct policy *policy, const struct world *world, struct repository_origin origin);

/* Changes how it tells them, if it has nested rules. */
void set_repository_origin(struct policy *policy, struct repository_origin origin);
