/* Lists what a run changed, path by path. */
#pragma once

#include "store/undo/change_tree.h"

enum difference_kind { ADDED, DELETED, MODIFIED, MOVED, DIFFERENCE_KINDS };

/* A file that was replaced by another at its name is one difference. */
struct difference {
    enum difference_kind kind;
    const struct node *old, *new;
    const char *before, *now; /* its paths; NULL for one that it does not have */
};

/* Calls `each` in the order of the paths, and leaves the change tree's nodes in that order. */
int change_tree_list_differences(struct change_tree *tree,
                                 void (*each)(const struct difference *difference, void *context), void *context);
