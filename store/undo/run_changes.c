/* Answers store/runs/run_changes.h from the journal and the marks. */
#include "store/runs/run_changes.h"

#include "store/undo/step_origin.h"

static int give_paths(struct run_changes *changes, const struct strv *paths, bool are_moved)
{
    int r = 0;

    changes->has_paths |= paths->count > 0;
    for (size_t i = 0; r == 0 && i < paths->count; i++)
        r = changes->take_path(changes->context, paths->items[i], are_moved);
    return r;
}

int run_changes_read(const struct world *world, const char *id, struct run_changes *changes)
{
    /* It has no project, so none is taken to have moved. */
    const struct setup nowhere = { .world = *world };
    auto_past_run(past);
    struct error error;
    int r = past_run_open(&past, world, id);

    /* All that it did, whatever has been undone of it. */
    past.undone_up_to = 0;
    if (r == 0)
        r = past_run_read(&past, &nowhere, false, &error);
    if (r == -ENOMEM)
        return r;
    changes->is_unknown = r < 0 || past.info.is_cut || past.info.broke_off || past.tree.foreign_change_count;
    changes->has_failed = r < 0;
    changes->is_sealed = past.info.ended;
    if (r < 0)
        return 0;
    for (size_t i = 0; r == 0 && i < past.tree.count; i++) {
        const struct node *node = past.tree.nodes[i];
        auto_strv paths = { 0 };

        if (!node_is_changed(node))
            continue;
        /* What has taken the place of another file is one change with that. */
        if (!node_is_made(node) || !change_tree_find_departed(&past.tree, node->is_in, node->name))
            changes->count += !node_is_bookkeeping(node);
        r = node_add_paths(node, &paths);
        if (r == 0)
            r = give_paths(changes, &paths, node_is_moved(node));
    }
    if (r != 0)
        return r;
    return give_paths(changes, &past.tree.missed, false);
}

enum run_standing run_standing_read(const struct world *world, const char *id)
{
    enum run_standing standing = RUN_STANDS;
    auto_past_run(past);
    bool stands = true;

    for (int i = 0; i < MAX_UNDO_CHAIN && past_run_open(&past, world, id) == 0; i++) {
        if (stands && *past.marks.undone_by)
            return RUN_UNDONE;
        if (stands && past.marks.undone.count)
            standing = RUN_PARTLY_UNDONE;
        if (!*past.undone_by)
            break;
        stands = !stands;
        id = past.undone_by;
    }
    return stands ? standing : RUN_UNDONE;
}
