/*
 * A container lacks the other work trees of its projects' repositories. git would take them for deleted, and prune
 * their indexes and detached commits, also in a plain `git gc`. So each gets a stand-in for its `.git` file.
 */
#pragma once

#include "supervisor/isolate/mount_tree.h"

/* Call it before the projects are mounted. It describes its failure. */
int other_work_trees_add(struct mount_tree *tree);
