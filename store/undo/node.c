#include "store/undo/node.h"

#include "base/text.h"

static bool counts_as_it_is(const struct node *node, bool before)
{
    return !before || (node->stays && node->is_in);
}

static const struct node *folder_on_side(const struct node *node, bool before)
{
    return counts_as_it_is(node, before) ? node->is_in : node->was_in;
}

static bool add_path(const struct node *node, bool before, struct buf *out)
{
    const struct node *folder = folder_on_side(node, before);

    if (!folder)
        return node->is_root;
    if (!add_path(folder, before, out))
        return false;
    buf_add_char(out, '/');
    buf_add_text(out, counts_as_it_is(node, before) ? node->name : node->first_name);
    return !out->failed;
}

bool node_path_now(const struct node *node, struct buf *out)
{
    return add_path(node, false, out);
}

bool node_path_latest(const struct node *node, struct buf *out)
{
    if (node->is_in)
        return node_path_now(node, out);
    return node_path_before(node, out);
}

bool node_path_before(const struct node *node, struct buf *out)
{
    return add_path(node, true, out);
}

int node_add_paths(const struct node *node, struct strv *paths)
{
    auto_buf before = { 0 }, now = { 0 };
    bool was_there = node_path_before(node, &before), is_there = node_path_now(node, &now);

    if (before.failed || now.failed)
        return -ENOMEM;
    if (was_there && strv_add(paths, before.data) < 0)
        return -ENOMEM;
    if (is_there && !text_equal(buf_text(&before), buf_text(&now)))
        return strv_add(paths, now.data);
    return 0;
}

bool node_is_moved(const struct node *node)
{
    if (node->stays || !node->was_in || !node->is_in)
        return false;
    return node->was_in != node->is_in || !text_equal(node->first_name, node->name);
}

bool node_is_altered(const struct node *node)
{
    if (node->stays || !node->original || !node->is_in)
        return false;
    return !node->after_mode || node->state_changed || node->contents_changed;
}

bool node_is_changed(const struct node *node)
{
    return node_is_made(node) || node_is_gone(node) || node_is_moved(node) || node_is_altered(node);
}

void node_let_stay(struct node *node)
{
    for (; node && node->is_in && !node->was_in; node = node->is_in)
        node->stays = true;
}

bool is_bookkeeping_name(const char *name)
{
    return word_in_list(name, "__pycache__ .pytest_cache .mypy_cache .ruff_cache FETCH_HEAD");
}

bool node_is_bookkeeping(const struct node *node)
{
    /* A file that has been moved there, or away from there, is not. */
    for (; node && !node->is_root && !node_is_moved(node); node = node_folder(node))
        if (is_bookkeeping_name(node->name))
            return true;
    return false;
}

bool node_needs_contents(const struct node *node)
{
    if (!S_ISREG(node_old_mode(node)))
        return false;
    if (node_is_gone(node))
        return true;
    return node_is_altered(node) && (node->written || node->appended) && (!node->after_mode || node->contents_changed);
}

struct kept_name node_kept_name(const struct node *node)
{
    const struct original *original = node->original;

    return kept_name_in(original->run, kept_name(&original->state, node->later_copy, original->kept_fingerprint));
}

bool node_was_left_as(const struct node *node, const struct file_state *state)
{
    if (state->mode != node->after_mode)
        return false;
    return S_ISDIR(state->mode) || contents_fingerprint(state) == node->after_fingerprint;
}

int nodes_by_folder(const void *a, const void *b)
{
    const struct node *first = *(struct node *const *)a, *second = *(struct node *const *)b;
    uintptr_t one = (uintptr_t)node_folder(first), other = (uintptr_t)node_folder(second);

    if (one == other)
        return strcmp(first->name, second->name);
    return (one > other) - (one < other);
}

static int by_depth(const void *a, const void *b)
{
    const struct node *first = *(struct node *const *)a, *second = *(struct node *const *)b;

    if (first->depth == second->depth)
        return nodes_by_folder(a, b);
    return (int)first->depth - (int)second->depth;
}

void nodes_sort_by_depth(struct node **nodes, size_t count, bool before)
{
    for (size_t i = 0; i < count; i++) {
        nodes[i]->depth = 0;
        for (const struct node *above = folder_on_side(nodes[i], before); above; above = folder_on_side(above, before))
            nodes[i]->depth++;
    }
    qsort(nodes, count, sizeof(void *), by_depth);
}
