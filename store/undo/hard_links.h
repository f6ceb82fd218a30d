/*
 * A run knows nothing of the names under which an earlier run changed the same file. So when the journals of several
 * are read into one change tree, what a record says of one name is applied here to the file's other names.
 */
#pragma once

#include "base/number_map.h"
#include "store/undo/change_tree.h"

struct hard_links {
    int runs;                      /* their folder; the caller's to close */
    struct number_map latest_name; /* from a file to the place of its latest name, plus one */
    struct number_map files;       /* from a node to the file that it was last seen to be */
    struct number_map first_inodes;
    struct number_map relinked; /* the nodes of OTHER_LINKED */
    struct linked_name *names;
    size_t count;
};

void hard_links_free(struct hard_links *links);

/* In place of change_tree_add(). */
int hard_links_add_record(struct hard_links *links, struct change_tree *tree, const struct record *record);
