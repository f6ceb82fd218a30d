/* Finds out what a journal alone cannot say: how files were left that have no note, and which did not really change. */
#pragma once

#include "store/undo/change_tree.h"
#include "store/undo/journal.h"

struct review {
    struct change_tree *tree;
    int kept;
    struct journal *journal; /* gets the findings as records, if it is given */
    /* If it is given, a file with no note that has changed after this time was changed by somebody else. */
    const struct timespec *last_sign_of_life;
};

/* Brings the change tree up to date. */
int review_change_tree(const struct review *review);
