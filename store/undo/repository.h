/* What an undo must leave alone, or refuse, for a git repository to stay whole. */
#pragma once

#include "store/undo/past_run.h"
#include "store/undo/path_messages.h"

/*
 * Lets the objects stay that a run added to a repository, as later branches may need them. Objects that it removed
 * still come back. Also drops the foreign changes that only refreshed an index or looked after the objects.
 */
void spare_repositories(struct past_run *past);

/* Whether the file at `path` is a git index with the entries that the run left in the node. */
bool is_refreshed_index(struct path_opener *opener, const struct node *node, const char *path);

/* If the node is a ref that the run made, adds the file in which it has since been packed or checked out. */
void find_later_uses_of_ref(struct past_run *past, const struct node *node, struct path_messages *changed);
