/* A session's own folders keep the mount points of what earlier runs were lent. These clear away those that do harm. */
#pragma once

#include "supervisor/isolate/mount_tree.h"

/* Whether `path` lies in a folder that the session keeps. */
bool outlasts_the_run(const struct mount_tree *tree, const char *path);

/* Whether a live run of the session was lent something, which it would lose with its mount point. */
bool others_have_loans(const struct mount_tree *tree);

/* Unless others have loans. From then on, this run counts as one that has, if it is lent anything. */
int lend_clear_leftovers(struct mount_tree *tree);
