/*
 * In three passes: all that the run made or moved is taken from its place, deepest first; all that it moved, deleted or
 * wrote is put back, from the top down; and the folders get their modes, deepest first.
 */
#include "base/io.h"
#include "base/path.h"
#include "store/undo/arrivals.h"
#include "store/undo/databases.h"
#include "store/undo/recreated.h"
#include "store/undo/restorer.h"

void restoration_free(struct restoration *result)
{
    path_messages_free(&result->unkept);
    path_messages_free(&result->failures);
    path_messages_free(&result->written);
}

/* The node's path as the run left it or, with `before`, as it was; valid until the next call. NULL if it has none. */
static const char *path_of(struct restorer *restorer, const struct node *node, bool before)
{
    buf_cut(&restorer->path, 0);
    if (before && !node_path_before(node, &restorer->path))
        return NULL;
    if (!before && !node_path_now(node, &restorer->path))
        return NULL;
    return restorer->path.data;
}

static void add_cause(const struct restorer *restorer, int r, struct buf *detail)
{
    if (r == EDIT_UNKEPT)
        buf_add_text(detail, "what is there now could not be kept, so it stays");
    else if (r == EDIT_IN_USE)
        buf_printf(detail, "%s has it open for writing", process_label(restorer->editor.writer).text);
    else
        buf_add_text(detail, strerror(-r));
}

static int check(struct restorer *restorer, struct node *node, const char *path, int r)
{
    auto_buf detail = { 0 };

    node->failed |= r != 0;
    if (r >= 0)
        return r;
    add_cause(restorer, r, &detail);
    if (node_needs_contents(node) && has_kept_contents(restorer->past, node))
        buf_printf(&detail, "; its old contents are in %s/%s", restorer->request->kept_path, node_kept_name(node).text);
    path_messages_add(&restorer->result->failures, path, buf_take(&detail));
    return r;
}

/* Only where the run itself has worked. */
static void make_folder_writable(struct restorer *restorer, const struct node *node)
{
    bool may_be_folder = !node->after_mode || S_ISDIR(node->after_mode);
    const char *path = NULL;
    struct file_state state, widened;

    if (may_be_folder && (node->touched || node->holds_changes))
        path = path_of(restorer, node, false);
    if (!path || path_opener_state(restorer->editor.opener, path, &state, NULL) < 0 || !S_ISDIR(state.mode) ||
        (state.mode & S_IRWXU) == S_IRWXU)
        return;
    widened = state;
    widened.mode |= S_IRWXU;
    if (array_grow(&restorer->opened, restorer->opened_count, sizeof(struct widened_folder)) == 0 &&
        edit_set_state(&restorer->editor, path, &widened) == 0)
        restorer->opened[restorer->opened_count++] = (struct widened_folder){ node, state };
}

static void open_folders(struct restorer *restorer)
{
    struct change_tree *tree = &restorer->past->tree;

    nodes_sort_by_depth(tree->nodes, tree->count, false);
    for (size_t i = 0; i < tree->count; i++)
        make_folder_writable(restorer, tree->nodes[i]);
}

/* Stops at the first failure, be it one of an earlier call. */
static void replace_by_copies(struct restorer *restorer, const struct strv *paths)
{
    for (size_t i = 0; i < paths->count && !restorer->result->failures.count; i++) {
        auto_buf detail = { 0 };
        int r = edit_replace_by_copy(&restorer->editor, paths->items[i]);

        if (r == 0)
            continue;
        add_cause(restorer, r, &detail);
        path_messages_add(&restorer->result->failures, paths->items[i], buf_take(&detail));
    }
}

/*
 * For --force: the store gets the later work in what the run moved in, and copies go back in its place. If that fails,
 * nothing is undone, as the rest of the run may depend on the move.
 */
static bool keep_later_work_in_arrivals(struct restorer *restorer)
{
    auto_later_work work = { 0 };

    open_folders(restorer);
    if (find_later_work_in_arrivals(restorer->past, restorer->editor.writers, &work) < 0)
        path_messages_add(&restorer->result->failures, restorer->past->id, strdup(strerror(ENOMEM)));
    replace_by_copies(restorer, &work.in_use);
    replace_by_copies(restorer, &work.changed);
    replace_by_copies(restorer, &work.housekeeping);
    if (!restorer->result->failures.count)
        return true;
    for (size_t i = restorer->opened_count; i-- > 0;) {
        const char *path = path_of(restorer, restorer->opened[i].node, false);

        if (path)
            edit_set_state(&restorer->editor, path, &restorer->opened[i].state);
    }
    return false;
}

/* Better the run's version of a file than none. One that is in use stays too, and gets the old contents. */
static void spare_replacement(struct restorer *restorer, struct node *node)
{
    struct node *replacement = node_successor(&restorer->past->tree, node);

    if (replacement && (!has_kept_contents(restorer->past, node) ||
                        restorer_is_in_use(restorer, path_of(restorer, replacement, false))))
        node_let_stay(replacement);
}

/* With --force, the logs that were written since go with the version of the database that they belong to. */
static void hold_back_database(struct restorer *restorer, struct node *node)
{
    auto_database_check database = { 0 };
    const char *path = NULL;

    check_database(restorer->past, restorer->editor.writers, node, &database);
    if (database.writer || database.is_partial || database.newer.count)
        path = path_of(restorer, node, !node->is_in);
    if (!path || (node_needs_contents(node) && !can_restore_contents(restorer->past, node)))
        return;
    restorer->editor.writer = database.writer;
    if (database.writer) {
        check(restorer, node, path, EDIT_IN_USE);
    } else if (database.is_partial || !database.is_main) {
        node->failed = true;
        path_messages_add(&restorer->result->unkept, path, strdup("the rest of its database stays as it is"));
    }
    for (size_t i = 0; !node->failed && i < database.newer.count; i++)
        check(restorer, node, path, edit_remove(&restorer->editor, database.newer.items[i]));
}

static void plan(struct restorer *restorer)
{
    const struct change_tree *tree = &restorer->past->tree;

    for (size_t i = 0; i < tree->count; i++) {
        struct node *node = tree->nodes[i];

        if (!node_is_changed(node))
            continue;
        if (node->is_in)
            node->is_in->holds_changes = true;
        if (node->was_in)
            node->was_in->holds_changes = true;
        if (node->is_in && node_needs_contents(node))
            kept_set_add(&restorer->written_files, node_kept_name(node).text, 0);
        if (!node->is_in && node_needs_contents(node) && restorer->past->set)
            kept_set_add(&restorer->deleted_files, node_kept_name(node).text, 0);
        hold_back_database(restorer, node);
    }
    for (size_t i = 0; i < tree->count; i++) {
        struct node *node = tree->nodes[i];
        uint64_t *known;

        if (node->is_in || !node_needs_contents(node))
            continue;
        spare_replacement(restorer, node);
        known = kept_set_find(&restorer->written_files, node_kept_name(node).text);
        if (known)
            *known |= HAS_DELETED_NAME;
        known = kept_set_find(&restorer->deleted_files, node_kept_name(node).text);
        if (known)
            *known |= *known & HAS_FIRST_NAME ? HAS_SECOND_NAME : HAS_FIRST_NAME;
    }
}

/* A moved node waits between the passes in the nearest folder that stays where it is, which is on its file system. */
static char *parking_place(const struct node *node)
{
    const struct node *steady = node->is_in;
    auto_buf path = { 0 };

    for (const struct node *above = steady; above && !above->is_root; above = above->is_in)
        if (node_is_made(above) || node_is_moved(above))
            steady = above->is_in;
    node_path_now(steady, &path);
    buf_printf(&path, "/.stile-undo-%d-%zx", getpid(), (size_t)(uintptr_t)node);
    return buf_take(&path);
}

/* What tools have left in a folder goes with it, and is kept like the rest. */
static int remove_bookkeeping(struct restorer *restorer, const char *folder)
{
    auto_strv names = { 0 };
    int r = list_folder_at(path_opener_folder(restorer->editor.opener, folder), path_name(folder), &names);

    for (size_t i = 0; r == 0 && i < names.count; i++) {
        auto_free char *inner = NULL;

        if (is_bookkeeping_name(names.items[i]))
            inner = path_join(folder, names.items[i]);
        if (inner)
            r = edit_remove_tree(&restorer->editor, inner);
    }
    return r;
}

static int remove_made(struct restorer *restorer, const struct node *node, const char *path)
{
    int r;

    if (restorer->request->force || node_is_bookkeeping(node))
        return edit_remove_tree(&restorer->editor, path);
    r = edit_remove(&restorer->editor, path);
    if (r == -ENOTEMPTY && remove_bookkeeping(restorer, path) == 0)
        return edit_remove(&restorer->editor, path);
    return r;
}

static void take_out(struct restorer *restorer, struct node *node)
{
    const char *path = NULL;
    auto_free char *parking = NULL;

    if (node_is_made(node) || node_is_moved(node))
        path = path_of(restorer, node, false);
    if (!path || node->failed)
        return;
    if (node_is_made(node)) {
        restorer->result->removed += check(restorer, node, path, remove_made(restorer, node, path)) == 0;
        return;
    }
    parking = parking_place(node);
    if (parking)
        node->parked = check(restorer, node, path, edit_move(&restorer->editor, path, parking)) == 0;
    else
        check(restorer, node, path, -ENOMEM);
}

static int make_again(struct restorer *restorer, const struct node *node, const char *path)
{
    const struct original *original = node->original;
    struct file_state state;
    int r;

    if (S_ISDIR(original->state.mode) && path_opener_state(restorer->editor.opener, path, &state, NULL) == 0 &&
        S_ISDIR(state.mode))
        return 0;
    r = restorer_clear_for(restorer, node, path);
    if (r < 0)
        return r;
    return edit_make(&restorer->editor, path, &original->state, original->target);
}

/* A redo has to know that it moves something in, and reads no policy by which to tell. */
static enum record_type record_for_moving_back(const struct node *node)
{
    if (node_is_arrival(node))
        return RECORD_MOVED_OUT;
    return node->moved_out ? RECORD_MOVED_IN : RECORD_MOVED;
}

static int move_back(struct restorer *restorer, const struct node *node, const char *path)
{
    auto_free char *parking = parking_place(node);
    int r;

    if (!parking)
        return -ENOMEM;
    r = restorer_clear_for(restorer, node, path);
    if (r == 0) {
        restorer->editor.recorder->move_record = record_for_moving_back(node);
        r = edit_move(&restorer->editor, parking, path);
        restorer->editor.recorder->move_record = RECORD_MOVED;
    }
    if (r < 0)
        path_messages_add(&restorer->result->failures, path, format_text("it waits at %s", parking));
    return r;
}

static int put_back(struct restorer *restorer, struct node *node, const char *path)
{
    int r = 0;

    if (node_is_moved(node)) {
        if (!node->parked)
            return -ENOENT;
        r = move_back(restorer, node, path);
    }
    if (r < 0 || !node->original)
        return r;
    if (node_needs_contents(node))
        return restorer_restore_contents(restorer, node, path);
    if (node_is_gone(node))
        return make_again(restorer, node, path);
    if (node_is_altered(node) && !S_ISDIR(node_old_mode(node)))
        return edit_set_state(&restorer->editor, path, &node->original->state);
    return 0;
}

static void restore_node(struct restorer *restorer, struct node *node)
{
    const char *path = NULL;
    int r;

    if (node_is_changed(node) && !node->failed)
        path = path_of(restorer, node, true);
    if (!path)
        return;
    r = check(restorer, node, path, put_back(restorer, node, path));
    if (r == NOT_KEPT)
        path_messages_add(&restorer->result->unkept, path, NULL);
    node->restored = r == 0;
    restorer->result->restored += r == 0;
}

static void close_folder(struct restorer *restorer, struct node *node, const struct file_state *state)
{
    const char *path = path_of(restorer, node, true);

    if (path && !node->failed)
        check(restorer, node, path, edit_set_state(&restorer->editor, path, state));
}

static void close_folders(struct restorer *restorer)
{
    const struct change_tree *tree = &restorer->past->tree;
    auto_number_map opened = { 0 };

    for (size_t i = 0; i < restorer->opened_count; i++) {
        uint64_t *place = number_map_add(&opened, (uintptr_t)restorer->opened[i].node);

        if (place)
            *place = i;
    }
    for (size_t i = tree->count; i-- > 0;) {
        struct node *node = tree->nodes[i];
        const uint64_t *place = number_map_find(&opened, (uintptr_t)node);

        if (S_ISDIR(node_old_mode(node)) && (node_is_gone(node) || node_is_altered(node)))
            close_folder(restorer, node, &node->original->state);
        else if (place)
            close_folder(restorer, node, &restorer->opened[*place].state);
    }
}

static void restore_all(struct restorer *restorer)
{
    struct change_tree *tree = &restorer->past->tree;

    plan(restorer);
    open_folders(restorer);
    for (size_t i = tree->count; i-- > 0;)
        take_out(restorer, tree->nodes[i]);
    path_opener_forget(&restorer->past->opener);
    nodes_sort_by_depth(tree->nodes, tree->count, true);
    for (size_t i = 0; i < tree->count; i++)
        restore_node(restorer, tree->nodes[i]);
    close_folders(restorer);
    for (size_t i = 0; i < tree->missed.count; i++)
        path_messages_add(&restorer->result->unkept, tree->missed.items[i], NULL);
}

void undo_restore(const struct restore_request *request, struct restoration *result)
{
    struct past_run *past = request->past;
    struct restorer restorer = {
        .request = request,
        .past = past,
        .editor = { .recorder = request->recorder, .opener = &past->opener, .writers = request->writers },
        .result = result,
    };

    if (!request->force || !has_arrivals(&past->tree) || keep_later_work_in_arrivals(&restorer))
        restore_all(&restorer);
    if (restorer.path.failed)
        path_messages_add(&result->failures, past->id, strdup(strerror(ENOMEM)));
    kept_set_free(&restorer.written_files);
    kept_set_free(&restorer.deleted_files);
    free(restorer.opened);
    buf_free(&restorer.path);
}
