/* Keeps the nodes of a change tree, by where each is and by the old place that it has left. For change_tree.c. */
#pragma once

#include "store/undo/change_tree.h"

/* A name in a folder. It points into a path, so it ends at a slash as well. */
struct tree_position {
    struct node *folder;
    const char *name;
};

static inline size_t position_name_length(const char *name)
{
    return (size_t)(strchrnul(name, '/') - name);
}

/* Does nothing if it has one. */
int change_tree_make_root(struct change_tree *tree);

/* At a position that is free. NULL without memory. */
struct node *change_tree_new_node(struct change_tree *tree, struct tree_position position);

int change_tree_take_away(struct change_tree *tree, struct node *node);

/* These two are for a node that has been taken away. The first gives it its first name. */
void change_tree_put(struct change_tree *tree, struct node *node, struct node *folder);
int change_tree_put_at(struct change_tree *tree, struct node *node, struct tree_position position);

/* An old node stays among the departed. A new one is freed, unless a node in it points to it. */
int change_tree_delete_node(struct change_tree *tree, struct node *node);
