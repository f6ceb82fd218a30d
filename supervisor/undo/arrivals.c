#include "supervisor/undo/arrivals.h"

#include "base/io.h"
#include "base/path.h"

/* Not by `moved_in`: the journal of a redo has an ordinary move in its place. */
static bool came_from_outside(const struct past_run *past, const struct node *node)
{
    auto_buf path = { 0 };

    if (!path_before(node, &path))
        return false;
    for (size_t i = 0; i < past->projects.count; i++)
        if (path_below(path.data, past->projects.items[i]))
            return false;
    return true;
}

static bool was_written(const struct past_run *past, const struct node *node, const struct file_state *state)
{
    if (node && node->after_mode)
        return contents_fingerprint(state) != node->after_fingerprint;
    return is_newer_than_run(past, state);
}

/* `node` is NULL where the run has not been. */
static int search(struct past_run *past, const struct node *node, const char *path, struct strv *paths)
{
    auto_strv names = { 0 };
    struct file_state state;
    int r = 0;

    if (reach_state(&past->reach, path, &state, NULL) < 0)
        return 0;
    if (S_ISREG(state.mode))
        return was_written(past, node, &state) ? strv_add(paths, path) : 0;
    if (S_ISDIR(state.mode))
        list_folder_at(reach_folder(&past->reach, path), path_name(path), &names);
    for (size_t i = 0; r == 0 && i < names.count; i++) {
        const struct node *inner = node ? story_find(&past->story, node, names.items[i]) : NULL;
        auto_free char *below = path_join(path, names.items[i]);

        /* Bookkeeping is nobody's work, and what the run made or moved does not go along with the folder. */
        if (is_bookkeeping_name(names.items[i]) || (inner && (node_is_made(inner) || node_is_moved(inner))))
            continue;
        r = below ? search(past, inner, below, paths) : -ENOMEM;
    }
    return r;
}

int find_written_arrivals(struct past_run *past, const struct node *node, struct strv *paths)
{
    auto_buf path = { 0 };

    if (!node_is_moved(node) || !came_from_outside(past, node) || !path_now(node, &path))
        return buf_status(&path);
    return search(past, node, path.data, paths);
}
