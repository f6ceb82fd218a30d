/* The read-only part of a container's tree: the host's programs or an image's, and what they need of /etc. */
#pragma once

#include "supervisor/isolate/mount_tree.h"

/* Describes its failure. */
int toolchain_add(struct mount_tree *tree);
