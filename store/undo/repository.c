#include "store/undo/repository.h"

#include <fcntl.h>

#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "store/undo/formats.h"

#define MAX_PACKED_REFS_SIZE (256 << 20)

/* `shallow` lists the commits whose parents are missing, so it goes with the objects. */
static bool is_object_store_name(const char *name)
{
    return word_in_list(name, "objects lfs shallow") || after_prefix(name, "sharedindex.");
}

/* Whether the folder has this name in it, and not only because the run has put it there. */
static bool has_of_old(struct past_run *past, const struct node *folder, const char *name)
{
    const struct node *node = change_tree_find(&past->tree, folder, name);
    struct file_state state;
    auto_buf path = { 0 };

    if (node && (node->was_in != folder || !text_equal(node->first_name, name)) &&
        !change_tree_find_departed(&past->tree, folder, name))
        return false;
    if (!node_path_now(folder, &path))
        return false;
    buf_printf(&path, "/%s", name);
    return path_opener_state(&past->opener, buf_text(&path), &state, NULL) == 0;
}

/* A repository that the run made goes as a whole, and one that it removed comes back as a whole. */
static bool is_old_git_directory(struct past_run *past, const struct node *folder)
{
    if (!folder->was_in || !has_of_old(past, folder, "HEAD"))
        return false;
    return has_of_old(past, folder, "commondir") ||
           (has_of_old(past, folder, "objects") && has_of_old(past, folder, "refs"));
}

static bool is_among_objects(const struct node *node)
{
    while (node && !node->object_store)
        node = node_folder(node);
    return node;
}

/* These say what the objects are, and the newer one speaks of objects that stay. */
static bool describes_objects(const struct node *node)
{
    const struct node *folder = node->was_in;

    return node->object_store || after_prefix(node->first_name, "multi-pack-index") ||
           word_in_list(folder->first_name, "info commit-graphs");
}

/* An object that is there again needs no restoring, unless the run itself has put something else in its place. */
static void settle_removed(const struct change_tree *tree, struct path_opener *opener, struct node *node)
{
    struct node *successor = change_tree_find(tree, node->was_in, node->first_name);
    struct file_state state;
    auto_buf path = { 0 };

    if (!S_ISREG(node_old_mode(node)) || !node_path_before(node, &path) ||
        path_opener_state(opener, path.data, &state, NULL) < 0)
        return;
    if (successor && !successor->was_in && !describes_objects(node))
        successor->stays = false;
    else
        node->stays = true;
}

static void spare_objects(struct change_tree *tree, struct path_opener *opener)
{
    for (size_t i = 0; i < tree->count; i++) {
        struct node *node = tree->nodes[i];

        if (!is_among_objects(node))
            continue;
        if (node_is_made(node))
            node_let_stay(node);
        /* git gives an object the present time when it would have written it anew. */
        else if (node_is_altered(node) && !node_is_moved(node) && !node->written && !node->state_changed)
            node->stays = true;
    }
    for (size_t i = 0; i < tree->count; i++)
        if (node_is_gone(tree->nodes[i]) && is_among_objects(tree->nodes[i]))
            settle_removed(tree, opener, tree->nodes[i]);
}

static bool lies_among_objects(const struct change_tree *tree, const char *path)
{
    const struct node *node = tree->root;

    for (const char *slash = path; node && slash && !node->object_store; slash = strchr(slash + 1, '/'))
        node = change_tree_find(tree, node, slash + 1);
    return node && node->object_store;
}

static bool is_housekeeping(const struct foreign_change *foreign_change, const void *context)
{
    const struct past_run *past = context;
    auto_close int fd = -1;

    if (foreign_change->index_fingerprint)
        fd = openat(past->kept, foreign_change->kept.text, O_RDONLY | O_CLOEXEC);
    return (fd >= 0 && git_index_fingerprint(fd) == foreign_change->index_fingerprint) ||
           lies_among_objects(&past->tree, foreign_change->path);
}

void spare_repositories(struct past_run *past)
{
    struct change_tree *tree = &past->tree;
    bool has_objects = false;

    for (size_t i = 0; i < tree->count; i++) {
        struct node *node = tree->nodes[i];

        node->object_store = is_object_store_name(node->name) && is_old_git_directory(past, node_folder(node));
        has_objects |= node->object_store;
    }
    if (has_objects)
        spare_objects(tree, &past->opener);
    change_tree_drop_foreign_changes(tree, is_housekeeping, past);
}

bool is_refreshed_index(struct path_opener *opener, const struct node *node, const char *path)
{
    auto_close int fd = -1;

    if (node->index_fingerprint)
        fd = path_opener_file(opener, path);
    return fd >= 0 && git_index_fingerprint(fd) == node->index_fingerprint;
}

/* Adds the file if it has been written since the run, and has a line that ends in the ref's name. */
static void check_file_for_ref(struct past_run *past, const char *folder, const char *name, const char *ref,
                               struct path_messages *changed)
{
    auto_free char *path = path_join(folder, name), *ending = format_text(" %s\n", ref);
    auto_close int fd = -1;
    auto_buf text = { 0 };
    struct file_state state;

    if (!path || !ending || path_opener_state(&past->opener, path, &state, NULL) < 0 ||
        !is_newer_than_run(past, &state))
        return;
    fd = path_opener_file(&past->opener, path);
    if (fd >= 0 && read_all(fd, MAX_PACKED_REFS_SIZE, &text) == 0 && strstr(buf_text(&text), ending))
        path_messages_add(changed, path, NULL);
}

void find_later_uses_of_ref(struct past_run *past, const struct node *node, struct path_messages *changed)
{
    const struct node *refs = node->is_in;
    auto_buf folder = { 0 }, path = { 0 };
    auto_strv work_trees = { 0 };
    auto_free char *list = NULL;
    const char *ref;

    if (node->was_in || !S_ISREG(node->after_mode) || change_tree_find_departed(&past->tree, node->is_in, node->name))
        return;
    while (refs && !refs->is_root && !(text_equal(refs->name, "refs") && is_old_git_directory(past, node_folder(refs))))
        refs = refs->is_in;
    if (!refs || refs->is_root || !node_path_now(refs->is_in, &folder) || !node_path_now(node, &path))
        return;
    ref = path_below(path.data, folder.data);
    check_file_for_ref(past, folder.data, "packed-refs", ref, changed);
    check_file_for_ref(past, folder.data, "HEAD", ref, changed);
    list = path_join(folder.data, "worktrees");
    if (list)
        list_folder_at(path_opener_folder(&past->opener, list), "worktrees", &work_trees);
    for (size_t i = 0; i < work_trees.count; i++) {
        auto_free char *head = format_text("%s/HEAD", work_trees.items[i]);

        if (head)
            check_file_for_ref(past, list, head, ref, changed);
    }
}
