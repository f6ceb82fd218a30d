/* An undo journal, less its header, and the tree of files that it comes to. Nothing is restored. */
#include "store/undo/change_tree.h"
#include "tests/fuzz/fuzz.h"

/* An undo follows these paths, so none may climb or be empty. */
static void check_path(const struct node *node, bool (*spell)(const struct node *node, struct buf *out))
{
    auto_buf path = { 0 };

    if (!spell(node, &path))
        return;
    buf_add_char(&path, '/');
    require(path.length > 2 && *path.data == '/');
    require(!strstr(path.data, "//") && !strstr(path.data, "/./") && !strstr(path.data, "/../"));
}

static void check_rewriting(const char *bytes, size_t length)
{
    struct record record, again;
    auto_buf first = { 0 }, second = { 0 };

    if (record_parse(bytes, length, &record) <= 0)
        return;
    record_add(&first, &record);
    require(record_parse(first.data, first.length - 1, &again) == 0);
    require(record_parse(first.data, first.length, &again) == (ssize_t)first.length);
    record_add(&second, &again);
    require(first.length == second.length && memcmp(first.data, second.data, first.length) == 0);
}

static int tell(struct change_tree *tree, const char *bytes, size_t length)
{
    struct record record;
    ssize_t used;

    for (size_t at = 0; (used = record_parse(bytes + at, length - at, &record)) > 0; at += (size_t)used) {
        int r = change_tree_add(tree, &record);

        if (r < 0)
            return r;
    }
    return change_tree_finish(tree);
}

void fuzz_one(const char *bytes, size_t length)
{
    auto_change_tree tree = { 0 };
    int r = tell(&tree, bytes, length);

    check_rewriting(bytes, length);
    require(r == 0 || r == -EBADMSG);
    for (size_t i = 0; r == 0 && i < tree.count; i++) {
        const struct node *node = tree.nodes[i];

        require(!node->is_in || change_tree_find(&tree, node->is_in, node->name) == node);
        require(node->is_in || change_tree_find_departed(&tree, node->was_in, node->first_name) == node);
        require(node_is_made(node) + node_is_gone(node) + node_is_moved(node) <= node_is_changed(node));
        check_path(node, node_path_now);
        check_path(node, node_path_before);
    }
}
