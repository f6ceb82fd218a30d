/* Keeps the nodes of a story, by where each is and by the old place that it has left. For story.c. */
#pragma once

#include "store/undo/story.h"

/* A name in a folder. It points into a path, so it ends at a slash as well. */
struct spot {
    struct node *folder;
    const char *name;
};

static inline size_t spot_name_length(const char *name)
{
    return (size_t)(strchrnul(name, '/') - name);
}

/* Does nothing if it has one. */
int story_make_root(struct story *story);

/* At a spot that is free. NULL without memory. */
struct node *story_new_node(struct story *story, struct spot spot);

int story_take_away(struct story *story, struct node *node);

/* These two are for a node that has been taken away. The first gives it its first name. */
void story_put(struct story *story, struct node *node, struct node *folder);
int story_put_at(struct story *story, struct node *node, struct spot spot);

/* An old node stays among the departed. A new one is freed, unless a node in it points to it. */
int story_delete_node(struct story *story, struct node *node);
