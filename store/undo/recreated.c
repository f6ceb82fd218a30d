#include "store/undo/recreated.h"

#include <fcntl.h>

#include "base/os/linux/copy.h"
#include "store/undo/path_opener.h"

struct node *node_successor(const struct change_tree *tree, struct node *node)
{
    struct node *folder, *found = NULL;

    if (node->is_root || node->is_in)
        return node;
    folder = node_successor(tree, node->was_in);
    if (folder)
        found = change_tree_find(tree, folder, node->first_name);
    if (!found || found->was_in)
        return NULL;
    if ((found->after_mode & S_IFMT) != (node_old_mode(node) & S_IFMT))
        return NULL;
    return found;
}

bool node_is_back_as_it_was(const struct change_tree *tree, int kept, struct node *node)
{
    const struct node *successor = NULL;
    auto_close int old = -1, new = -1;
    auto_path_opener(opener);
    auto_buf path = { 0 };

    if (node_is_gone(node) && node->original)
        successor = node_successor(tree, node);
    if (!successor || !node_is_made(successor) || !node_was_left_as(successor, &node->original->state))
        return false;
    if (!S_ISREG(successor->after_mode))
        return true;
    old = openat(kept, node_kept_name(node).text, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (old >= 0 && node_path_now(successor, &path))
        new = path_opener_file(&opener, path.data);
    return new >= 0 && equal_contents(old, new);
}
