/* The rules for a project's repository, wherever `.git` leads. */
#pragma once

#include "policy/git/configured.h"

/*
 * For each project: protects `.git`, what it points to, and what its configuration and its submodules' have git run.
 * Protects the user's configuration too.
 */
int add_git_rules(struct policy *policy, const struct world *world);

/*
 * For --git: opens all but the files through which git runs other programs. A pointer makes a folder outside the
 * sandbox writable only if that folder points back.
 */
int open_git_directories(struct policy *policy, const struct world *world, const char *project);

/* The rules for a repository of the user's within a project, whose git directory needs no grant. */
int add_nested_git_rules(const struct git_site *site);

/* The git directory of a work tree, and the one that it shares with others, or NULL. Both are newly allocated. */
void locate_git_directories(const struct world *world, const char *work_tree, char **ret_own, char **ret_common);

/* The same for only the shared one, which is its own for all but a linked work tree. NULL without memory. */
char *locate_shared_git_directory(const struct world *world, const char *work_tree);

/* The path that follows `prefix` in a one-line file, newly allocated, or NULL. */
char *git_read_pointer(const struct world *world, const char *folder, const char *name, const char *prefix);
