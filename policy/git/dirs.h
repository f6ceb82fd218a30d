/* The rules for a project's git directory, wherever `.git` leads. */
#pragma once

#include "policy/paths/rules.h"
#include "policy/world.h"

/*
 * Protects `.git`, what it points to, and the files that its configuration includes. With `writable` (--git), opens all
 * but the files through which git runs other programs. A pointer makes a folder outside the sandbox writable only if
 * that folder points back.
 */
int add_git_rules(struct policy *policy, const struct world *world, const char *project, bool writable);

/* The git directory of a work tree, and the one that it shares with others, or NULL. Both are newly allocated. */
void locate_git_directories(const struct world *world, const char *work_tree, char **ret_own, char **ret_common);

/* Protects the user's and the system's git configuration, and the files that those include. */
int add_user_git_rules(struct policy *policy, const struct world *world);

/* Whether --git would open `path`, which lies in the git directory `folder`. */
bool git_would_open(const struct world *world, const char *folder, const char *path);
