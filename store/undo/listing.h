/* Lists what a run changed, path by path. */
#pragma once

#include "store/undo/story.h"

enum difference_kind { ADDED, DELETED, MODIFIED, MOVED, DIFFERENCE_KINDS };

/* A file that was replaced by another at its name is one difference. */
struct difference {
    enum difference_kind kind;
    const struct node *old, *new;
    const char *before, *now; /* its paths; NULL for one that it does not have */
};

/* Calls `each` in the order of the paths, and leaves the story's nodes in that order. */
int list_differences(struct story *story, void (*each)(const struct difference *difference, void *context),
                     void *context);
