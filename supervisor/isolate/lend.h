/* --lend: the folders and files of the host that a container shows read-only, at their own paths. */
#pragma once

#include "supervisor/isolate/mount_tree.h"

/* Fills in the tree's `lent` and `lent_links`, or describes why something cannot be lent. */
int lend_find(struct mount_tree *tree);

/* Appends the lent folders that belong on the PATH, each followed by a colon. It reads the user's own PATH. */
void lend_list_program_folders(const struct mount_tree *tree, struct buf *folders);

/* Mounts them, and describes its failure. */
int lend_add(struct mount_tree *tree);
