/* Files that a run removed and then made again. */
#pragma once

#include "store/undo/change_tree.h"

/* An old node itself or, if it is gone, what of its kind the run made in its place. */
struct node *node_successor(const struct change_tree *tree, struct node *node);

/* Whether it is gone, and its successor is as it was, to its time. `kept` is the folder of old contents. */
bool node_is_back_as_it_was(const struct change_tree *tree, int kept, struct node *node);
