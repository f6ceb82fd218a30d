/* A session's own folders keep the mount points of what earlier runs were lent. These clear away those that do harm. */
#pragma once

#include "supervisor/isolate/mount_tree.h"

/* Whether `path` lies in a folder that the session keeps. */
bool outlasts_the_run(const struct mount_tree *tree, const char *path);

/* Whether another live run was lent `path`, which it would lose with the mount point. */
bool is_lent_to_another(const struct mount_tree *tree, const char *path);

/* Removes stile's mount points that are in this run's way, and its links that lead nowhere. Describes its failure. */
int lend_clear_leftovers(struct mount_tree *tree);

/* Frees the paths of this run's loans, and keeps other runs from clearing them. Describes its failure. */
int lend_claim_paths(struct mount_tree *tree);
