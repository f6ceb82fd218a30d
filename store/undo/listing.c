#include "store/undo/listing.h"

#include "base/text.h"

/* Room for the paths of two nodes. */
struct paths {
    struct buf one, other;
};

static const char *listed_path(const struct node *node, struct buf *room)
{
    buf_cut(room, 0);
    if (node_path_latest(node, room))
        return room->data;
    return "";
}

/* What is gone comes just before what has taken its place. */
static int by_path(const void *a, const void *b, void *context)
{
    const struct node *first = *(struct node *const *)a, *second = *(struct node *const *)b;
    bool are_siblings = first->is_in == second->is_in && (first->is_in || first->was_in == second->was_in);
    struct paths *paths = context;
    int order;

    if (are_siblings)
        order = strcmp(first->name, second->name);
    else
        order = strcmp(listed_path(first, &paths->one), listed_path(second, &paths->other));
    if (order)
        return order;
    return (first->is_in != NULL) - (second->is_in != NULL);
}

/* A folder is no new version of a file, nor a file of a folder. */
static bool could_replace(const struct node *node, const struct node *gone)
{
    return node_is_made(node) && (!node->after_mode || S_ISDIR(node->after_mode) == S_ISDIR(node_old_mode(gone)));
}

/* False if there is nothing to list. */
static bool describe(const struct node *node, const struct node *next, struct paths *paths, struct difference *ret)
{
    struct difference difference = { .kind = MODIFIED, .old = node, .new = node };

    buf_cut(&paths->one, 0);
    buf_cut(&paths->other, 0);
    if (node_path_before(node, &paths->one))
        difference.before = paths->one.data;
    if (node_path_now(node, &paths->other))
        difference.now = paths->other.data;
    if (!difference.before && !difference.now)
        return false;
    if (!difference.before) {
        difference.kind = ADDED;
    } else if (!difference.now && next && could_replace(next, node) &&
               text_equal(listed_path(next, &paths->other), difference.before)) {
        difference.new = next;
        difference.now = paths->other.data;
    } else if (!difference.now) {
        difference.kind = DELETED;
    } else if (node_is_moved(node) && !text_equal(difference.before, difference.now)) {
        difference.kind = MOVED;
    } else if (!node_is_altered(node)) {
        /* Its folder was exchanged for another of the same name. */
        return false;
    }
    *ret = difference;
    return true;
}

int change_tree_list_differences(struct change_tree *tree,
                                 void (*each)(const struct difference *difference, void *context), void *context)
{
    struct node **nodes = tree->nodes;
    struct paths paths = { 0 };
    size_t count = 0;
    int r = 0;

    for (size_t i = 0; i < tree->count; i++) {
        struct node *node = nodes[i];

        if (node_is_changed(node)) {
            nodes[i] = nodes[count];
            nodes[count++] = node;
        }
    }
    if (count)
        qsort_r(nodes, count, sizeof(void *), by_path, &paths);
    for (size_t i = 0; i < count; i++) {
        struct difference difference;

        if (!describe(nodes[i], i + 1 < count ? nodes[i + 1] : NULL, &paths, &difference))
            continue;
        i += difference.new != difference.old;
        each(&difference, context);
    }
    if (paths.one.failed || paths.other.failed)
        r = -ENOMEM;
    buf_free(&paths.one);
    buf_free(&paths.other);
    return r;
}
