#include "store/undo/arrivals.h"

#include "base/io.h"
#include "base/path.h"
#include "store/undo/databases.h"
#include "store/undo/repository.h"

struct search {
    struct past_run *past;
    const struct number_map *writers;
    struct later_work *found;
};

/* One name on the disk. */
struct visit {
    const char *path;
    const struct node *node; /* NULL for one that has come since */
    bool is_among_objects;
};

void later_work_free(struct later_work *work)
{
    strv_free(&work->changed);
    strv_free(&work->housekeeping);
    strv_free(&work->in_use);
}

bool has_arrivals(const struct change_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        if (node_is_arrival(tree->nodes[i]))
            return true;
    return false;
}

/* A run that moves a file or changes its mode leaves in it what others wrote before. */
static bool holds_only_the_runs_work(const struct node *node, const struct file_state *state)
{
    return !node->foreign && node->after_mode && contents_fingerprint(state) == node->after_fingerprint;
}

static int check_file(const struct search *search, struct visit file, const struct file_state *state)
{
    struct path_opener *opener = &search->past->opener;

    if (writer_of(search->writers, state).pid)
        return strv_add(&search->found->in_use, file.path);
    if (file.node && holds_only_the_runs_work(file.node, state))
        return 0;
    if (file.is_among_objects || is_database_scratch(opener, file.path, state) ||
        (file.node && is_refreshed_index(opener, file.node, file.path)))
        return strv_add(&search->found->housekeeping, file.path);
    return strv_add(&search->found->changed, file.path);
}

/* The undo takes it out of the folder first, or it is a dependency store that the run made. */
static bool needs_no_check(const struct node *node)
{
    return node_is_made(node) || node_is_moved(node) || (!node->was_in && !node->touched);
}

static int check_name(const struct search *search, struct visit visit)
{
    struct past_run *past = search->past;
    auto_strv names = { 0 };
    struct file_state state;
    int r = path_opener_state(&past->opener, visit.path, &state, NULL);

    if (r == 0 && (S_ISREG(state.mode) || S_ISLNK(state.mode)))
        return check_file(search, visit, &state);
    if (r == 0 && S_ISDIR(state.mode))
        r = list_folder_at(path_opener_folder(&past->opener, visit.path), path_name(visit.path), &names);
    if (r == -ENOENT)
        return 0;
    if (r < 0)
        return strv_add(&search->found->changed, visit.path);
    for (size_t i = 0; r == 0 && i < names.count; i++) {
        const struct node *node = visit.node ? change_tree_find(&past->tree, visit.node, names.items[i]) : NULL;
        auto_free char *path = path_join(visit.path, names.items[i]);
        struct visit inner = { path, node, visit.is_among_objects || (node && node->object_store) };

        if (is_bookkeeping_name(names.items[i]) || (node && needs_no_check(node)))
            continue;
        if (!path)
            return -ENOMEM;
        r = check_name(search, inner);
    }
    return r;
}

int find_later_work_in_arrivals(struct past_run *past, const struct number_map *writers, struct later_work *found)
{
    struct search search = { .past = past, .writers = writers, .found = found };
    auto_buf path = { 0 };
    int r = 0;

    for (size_t i = 0; r == 0 && i < past->tree.count; i++) {
        const struct node *node = past->tree.nodes[i];

        buf_cut(&path, 0);
        if (node_is_arrival(node) && node_path_now(node, &path))
            r = check_name(&search, (struct visit){ .path = path.data, .node = node });
    }
    if (r < 0)
        return r;
    return buf_status(&path);
}
