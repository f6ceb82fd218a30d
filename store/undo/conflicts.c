#include "store/undo/conflicts.h"

#include "base/io.h"
#include "base/path.h"
#include "store/undo/arrivals.h"
#include "store/undo/databases.h"
#include "store/undo/repository.h"

struct check {
    struct past_run *past;
    const struct number_map *writers;
    struct conflicts *found;
    struct buf path;
};

void conflicts_free(struct conflicts *conflicts)
{
    path_messages_free(&conflicts->changed);
    path_messages_free(&conflicts->in_use);
}

static bool leaves_its_place(const struct node *node)
{
    return node_is_made(node) || node_is_moved(node);
}

/*
 * Appends the path that a node's old name has at present, and gives the node that is there, or NULL. False if that
 * name lies in something that the undo takes away.
 */
static bool find_old_place(const struct change_tree *tree, const struct node *node, struct buf *out,
                           struct node **ret_occupant)
{
    struct node *folder = node->was_in;

    if (folder->is_root || folder->is_in) {
        if (!node_path_now(folder, out))
            return false;
    } else if (!find_old_place(tree, folder, out, &folder) || (folder && leaves_its_place(folder))) {
        return false;
    }
    buf_printf(out, "/%s", node->first_name);
    if (folder)
        *ret_occupant = change_tree_find(tree, folder, node->first_name);
    else
        *ret_occupant = NULL;
    return !out->failed;
}

static bool is_as_before(const struct node *node, const struct file_state *state)
{
    const struct file_state *old = &node->original->state;

    return state->mode == old->mode && state->uid == old->uid && state->gid == old->gid &&
           contents_fingerprint(state) == contents_fingerprint(old);
}

static void pass_over_if_restored(struct past_run *past, struct node *node, struct buf *path)
{
    struct node *occupant = node;
    struct file_state state;

    if (node->is_in && !node_path_now(node, path))
        return;
    if (!node->is_in && !find_old_place(&past->tree, node, path, &occupant))
        return;
    if (path_opener_state(&past->opener, path->data, &state, NULL) < 0 || !is_as_before(node, &state))
        return;
    /* The run's own version can look like the old one. */
    if (occupant &&
        (node_was_left_as(occupant, &state) || !occupant->after_mode || (occupant != node && occupant->was_in)))
        return;
    node->stays = true;
    node->restored = same_file(&state, &node->original->state);
    node_let_stay(occupant);
}

static void pass_over_if_removed(struct past_run *past, struct node *node, struct buf *path)
{
    struct file_state state;

    if (node_path_now(node, path) && path_opener_state(&past->opener, path->data, &state, NULL) == -ENOENT)
        node->stays = true;
}

void conflicts_pass_over_restored(struct past_run *past)
{
    auto_buf path = { 0 };

    for (size_t i = 0; i < past->tree.count; i++) {
        struct node *node = past->tree.nodes[i];

        buf_cut(&path, 0);
        if (node->original && !S_ISDIR(node_old_mode(node)) && node_is_changed(node) && !node_is_moved(node))
            pass_over_if_restored(past, node, &path);
        else if (node_is_made(node))
            pass_over_if_removed(past, node, &path);
    }
}

static void check_use(struct check *check, const char *path, const struct file_state *state)
{
    pid_t pid = writer_of(check->writers, state).pid;

    if (pid)
        path_messages_add(&check->found->in_use, path, strdup(process_label(pid).text));
}

/* What is put into a folder that the run made would go with it. */
static void find_strangers(struct check *check, const struct node *node)
{
    const char *path = check->path.data;
    auto_closedir DIR *folder = open_folder_at(path_opener_folder(&check->past->opener, path), path_name(path));

    for (const char *name; folder && (name = next_name(folder));) {
        const struct node *inner = change_tree_find(&check->past->tree, node, name);
        auto_free char *stranger = NULL;

        if ((!inner || inner->foreign) && !is_bookkeeping_name(name))
            stranger = path_join(path, name);
        if (stranger)
            path_messages_add(&check->found->changed, stranger, NULL);
    }
}

static void check_present(struct check *check, const struct node *node)
{
    struct file_state state;
    const char *path;
    int r;

    /* It is in a folder that the run removed, so somebody else must have taken it away. */
    if (!node_path_now(node, &check->path)) {
        if (node->is_in && node_path_before(node, &check->path))
            path_messages_add(&check->found->changed, check->path.data, NULL);
        return;
    }
    path = check->path.data;
    r = path_opener_state(&check->past->opener, path, &state, NULL);
    if (r == -EACCES || (r == -ENOENT && node_is_made(node)) || (r < 0 && !node->after_mode))
        return;
    if (r == 0 && (node_is_made(node) || node_needs_contents(node)))
        check_use(check, path, &state);
    if (r < 0 ||
        (node->after_mode && !node_was_left_as(node, &state) && !is_refreshed_index(&check->past->opener, node, path)))
        path_messages_add(&check->found->changed, path, NULL);
    else if (node_is_made(node) && S_ISDIR(state.mode))
        find_strangers(check, node);
}

/* The place to which something is to return must be free, or hold what the run put there. */
static void check_return(struct check *check, const struct node *node)
{
    struct path_opener *opener = &check->past->opener;
    struct node *occupant;
    struct file_state state;
    int r;

    if (!find_old_place(&check->past->tree, node, &check->path, &occupant) || (occupant && leaves_its_place(occupant)))
        return;
    r = path_opener_folder(opener, check->path.data);
    if (r == -EACCES || (r < 0 && !node->was_in->is_in) || (r == -ENOENT && node->moved_in))
        return;
    if (r >= 0 && path_opener_state(opener, check->path.data, &state, NULL) < 0)
        return;
    /* A folder that is there again takes the old one's files. */
    if (r < 0 || !node_is_gone(node) || !S_ISDIR(state.mode) || !S_ISDIR(node_old_mode(node)))
        path_messages_add(&check->found->changed, check->path.data, NULL);
}

/* A deleted file comes back under whoever still has it open, but a copy of it would leave them behind. */
static void check_deleted_use(struct check *check, const struct node *node)
{
    const struct file_state *old = &node->original->state;
    struct file_state kept;

    if (file_state_at(check->past->kept, node_kept_name(node).text, &kept, NULL) == 0 && !same_file(&kept, old) &&
        writer_of(check->writers, old).pid && node_path_before(node, &check->path))
        check_use(check, check->path.data, old);
}

static void check_as_database(struct check *check, const struct node *node)
{
    auto_database_check database = { 0 };

    check_database(check->past, check->writers, node, &database);
    for (size_t i = 0; i < database.newer.count; i++)
        path_messages_add(&check->found->changed, database.newer.items[i], NULL);
    if (database.writer && node_path_latest(node, &check->path))
        path_messages_add(&check->found->in_use, check->path.data, strdup(process_label(database.writer).text));
}

static void check_arrivals(struct check *check)
{
    auto_later_work work = { 0 };
    struct file_state state;

    check->path.failed |= find_later_work_in_arrivals(check->past, check->writers, &work) < 0;
    for (size_t i = 0; i < work.changed.count; i++)
        path_messages_add(&check->found->changed, work.changed.items[i], NULL);
    for (size_t i = 0; i < work.in_use.count; i++)
        if (path_opener_state(&check->past->opener, work.in_use.items[i], &state, NULL) == 0)
            check_use(check, work.in_use.items[i], &state);
}

static void check_node(struct check *check, const struct node *node)
{
    buf_cut(&check->path, 0);
    check_present(check, node);
    buf_cut(&check->path, 0);
    if (node_is_gone(node) || node_is_moved(node))
        check_return(check, node);
    buf_cut(&check->path, 0);
    if (node_is_gone(node) && node_needs_contents(node) && writer_of(check->writers, &node->original->state).pid)
        check_deleted_use(check, node);
    buf_cut(&check->path, 0);
    check_as_database(check, node);
}

int find_conflicts(struct past_run *past, const struct number_map *writers, struct conflicts *conflicts)
{
    struct check check = { .past = past, .writers = writers, .found = conflicts };
    int r;

    for (size_t i = 0; i < past->tree.count; i++) {
        const struct node *node = past->tree.nodes[i];

        if (node_is_changed(node) && !node_is_bookkeeping(node))
            check_node(&check, node);
        find_later_uses_of_ref(past, node, &conflicts->changed);
    }
    check_arrivals(&check);
    r = buf_status(&check.path);
    buf_free(&check.path);
    return r;
}
