/*
 * Narrows the change tree of a set to some paths. A file is chosen by where it was before the set or where it is after
 * it, and then with all its records, under whichever names. So those can be left out when its runs are read again.
 */
#pragma once

#include "store/undo/run_set.h"

struct path_choice {
    const struct strv *paths;
    struct traced_record *records;
    size_t count;
};

void path_choice_free(struct path_choice *choice);

/* For the record that has just been added to the tree. */
int path_choice_note(struct path_choice *choice, const struct change_tree *tree, const struct record *record,
                     struct journal_span span);

/* Lets all other nodes stay, and gives each member the spans of its chosen records. */
int path_choice_apply(const struct path_choice *choice, struct run_set *set, struct change_tree *tree);
