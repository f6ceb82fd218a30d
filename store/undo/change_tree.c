/* Applies the records of a journal to a change tree. */
#include <stddef.h>
#include <sys/param.h>

#include "base/text.h"
#include "store/undo/change_tree_tables.h"

static const char *current_run(const struct change_tree *tree)
{
    return tree->runs ? tree->runs[tree->run].id : NULL;
}

static void note_changer(const struct change_tree *tree, struct node *node)
{
    node->spans_runs |= node->run && node->run != tree->run;
    node->run = tree->run;
}

int change_tree_add_foreign_change(struct change_tree *tree, const char *path, const struct node *node,
                                   const struct kept_name *kept)
{
    struct foreign_change *last = NULL;

    if (tree->foreign_change_count)
        last = &tree->foreign_changes[tree->foreign_change_count - 1];
    if (!last || *last->kept.text || (kept && !node->foreign) || !text_equal(last->path, path)) {
        auto_free char *copy = strdup(path);

        if (!copy || array_grow(&tree->foreign_changes, tree->foreign_change_count, sizeof(*last)) < 0)
            return -ENOMEM;
        last = &tree->foreign_changes[tree->foreign_change_count++];
        *last = (struct foreign_change){ .path = take_pointer(&copy), .index_fingerprint = node->index_fingerprint };
    }
    last->node = node;
    last->run = tree->run;
    if (kept)
        last->kept = kept_name_in(current_run(tree), *kept);
    return 0;
}

void change_tree_drop_foreign_changes(struct change_tree *tree,
                                      bool (*is_harmless)(const struct foreign_change *, const void *context),
                                      const void *context)
{
    size_t count = 0;

    for (size_t i = 0; i < tree->foreign_change_count; i++) {
        if (is_harmless(&tree->foreign_changes[i], context))
            free(tree->foreign_changes[i].path);
        else
            tree->foreign_changes[count++] = tree->foreign_changes[i];
    }
    tree->foreign_change_count = count;
}

/*
 * A node for what a record finds at the position. In a new folder, or at a name that the run emptied, it is foreign. So
 * it is in a listed folder, unless the record is a part of that list.
 */
static struct node *node_at(struct change_tree *tree, struct tree_position position, bool may_be_listing)
{
    struct node *node = change_tree_find(tree, position.folder, position.name);
    bool is_old;

    if (node) {
        node->is_listed |= node->was_in == position.folder && position.folder->is_listed;
        return node;
    }
    is_old = (position.folder->is_root || position.folder->was_in) &&
             !change_tree_find_departed(tree, position.folder, position.name);
    node = change_tree_new_node(tree, position);
    if (!node)
        return NULL;
    node->foreign = !is_old || (position.folder->is_listed && !may_be_listing);
    if (!node->foreign) {
        node->was_in = position.folder;
        node->is_listed = position.folder->is_listed;
    }
    return node;
}

static int find_position(struct change_tree *tree, const char *path, struct tree_position *ret)
{
    struct tree_position position = { tree->root, path };

    for (;;) {
        size_t length;

        if (*position.name++ != '/')
            return -EBADMSG;
        length = position_name_length(position.name);
        if (length <= 2 && strncmp(position.name, "..", length) == 0)
            return -EBADMSG;
        if (!position.name[length])
            break;
        position.folder = node_at(tree, position, false);
        if (!position.folder)
            return -ENOMEM;
        position.name += length;
    }
    *ret = position;
    return 0;
}

static bool holds(const struct node *outer, const struct node *inner)
{
    while (inner && inner != outer)
        inner = inner->is_in;
    return inner;
}

static int move(struct change_tree *tree, struct node *node, struct tree_position from, const struct record *record)
{
    bool swaps = record->type == RECORD_SWAPPED;
    struct node *other;
    struct tree_position to;
    int r = find_position(tree, record->other, &to);

    if (r < 0)
        return r;
    if (swaps)
        other = node_at(tree, to, false);
    else
        other = change_tree_find(tree, to.folder, to.name);
    if (swaps && !other)
        return -ENOMEM;
    if (holds(node, to.folder) || (other && holds(other, node)))
        return -EBADMSG;
    if (other) {
        if (swaps)
            r = change_tree_take_away(tree, other);
        else
            r = change_tree_delete_node(tree, other);
    }
    if (r < 0)
        return r;
    r = change_tree_take_away(tree, node);
    if (r < 0)
        return r;
    r = change_tree_put_at(tree, node, to);
    if (r < 0 || !swaps)
        return r;
    note_changer(tree, other);
    other->touched = true;
    other->after_mode = 0;
    return change_tree_put_at(tree, other, from);
}

/* A short target fits in the padding. */
static size_t original_size(const char *target)
{
    return MAX(offsetof(struct original, target) + strlen(target) + 1, sizeof(struct original));
}

static int note_original(const struct change_tree *tree, struct node *node, const struct record *record)
{
    bool has_sample = record->type == RECORD_APPENDED && !node->appended;
    const char *target = S_ISLNK(record->state.mode) || has_sample ? record->other : "";
    struct original *original;

    if ((node->original && !has_sample) || !node->was_in || !record->state.mode || record_is_move(record))
        return 0;
    original = calloc(1, original_size(target));
    if (!original)
        return -ENOMEM;
    original->state = record->state;
    original->run = current_run(tree);
    if (node->original) {
        original->state = node->original->state;
        original->kept_fingerprint = node->original->kept_fingerprint;
    }
    memcpy(original->target, target, strlen(target) + 1);
    free(node->original);
    node->original = original;
    return 0;
}

static bool keeps_contents(const struct record *record)
{
    return (record->type == RECORD_WRITTEN || record->type == RECORD_DELETED) && S_ISREG(record->state.mode);
}

/* A record has the state in which the run found the file. It should be the one in which the run had left it. */
static bool shows_foreign_change(const struct change_tree *tree, const struct node *node, const struct record *record)
{
    if (record->type == RECORD_FOREIGN)
        return true;
    if (node->after_mode && record->state.mode)
        return !node_was_left_as(node, &record->state);
    /* Another run of the set is still at work on it, and will find out by itself. */
    if (node->run != tree->run && tree->runs[node->run].is_under_way)
        return false;
    return node->touched && S_ISREG(record->state.mode) && !record_is_move(record) &&
           text_equal(record->other, OTHER_UNKNOWN);
}

static int check_continuity(struct change_tree *tree, struct node *node, const struct record *record)
{
    uint32_t fingerprint = contents_fingerprint(&record->state);
    bool is_in_use = keeps_contents(record) && text_equal(record->other, OTHER_IN_USE);
    bool is_later = is_in_use || (keeps_contents(record) && text_equal(record->other, OTHER_LATER_COPY)), is_foreign;
    struct kept_name kept;
    int r;

    node->foreign |= shows_foreign_change(tree, node, record);
    is_foreign = node->foreign;
    if (!is_foreign && !is_in_use && !(is_later && node->written && record->type == RECORD_DELETED))
        return 0;
    if (!keeps_contents(record))
        return change_tree_add_foreign_change(tree, record->path, node, NULL);
    kept = kept_name(&record->state, is_later, fingerprint);
    r = change_tree_add_foreign_change(tree, record->path, node, &kept);
    node->foreign = false;
    if (r == 0 && !is_foreign) {
        tree->foreign_changes[tree->foreign_change_count - 1].is_suspected = true;
        tree->foreign_changes[tree->foreign_change_count - 1].fingerprint = fingerprint;
    }
    return r;
}

void change_tree_note_copy(const struct change_tree *tree, struct node *node, const struct record *record)
{
    node->original->run = current_run(tree);
    node->original->kept_fingerprint = contents_fingerprint(&record->state);
    node->later_copy = text_equal(record->other, OTHER_LATER_COPY);
    node->unkept = text_equal(record->other, OTHER_UNKEPT);
}

static int change_node(struct change_tree *tree, struct node *node, struct tree_position position,
                       const struct record *record)
{
    bool is_continuous = !node->foreign && !shows_foreign_change(tree, node, record);
    int r = check_continuity(tree, node, record);

    if (r < 0)
        return r;
    r = note_original(tree, node, record);
    if (r < 0)
        return r;
    note_changer(tree, node);
    node->touched = true;
    node->after_mode = 0;
    if (node->original && !node->written && keeps_contents(record)) {
        /* An equal file may have taken its place since an earlier record, and the contents are kept under that one. */
        if (is_continuous) {
            node->original->state.inode = record->state.inode;
            node->original->state.birth = record->state.birth;
        }
        change_tree_note_copy(tree, node, record);
    }
    node->appended |= record->type == RECORD_APPENDED && !node->written;
    node->written |= record->type == RECORD_WRITTEN;
    node->moved_in |= record->type == RECORD_MOVED_IN;
    node->is_listed |= node->moved_in;
    node->moved_out |= record->type == RECORD_MOVED_OUT;
    if (record->type == RECORD_DELETED)
        return change_tree_delete_node(tree, node);
    if (!record_is_move(record))
        return 0;
    return move(tree, node, position, record);
}

static int make_node(struct change_tree *tree, struct tree_position position, const struct record *record)
{
    struct node *node = change_tree_find(tree, position.folder, position.name);

    /* The name was free, so somebody else has removed what the change tree has there. */
    if (node && node->was_in && node->run && node->run != tree->run &&
        change_tree_add_foreign_change(tree, record->path, node, NULL) < 0)
        return -ENOMEM;
    if (node && change_tree_delete_node(tree, node) < 0)
        return -ENOMEM;
    node = tree->latest = change_tree_new_node(tree, position);
    if (!node)
        return -ENOMEM;
    note_changer(tree, node);
    node->touched = record->type == RECORD_MADE;
    node->stays = record->type == RECORD_STORE;
    return 0;
}

/* A new git index with the old entries: the change tree is then as if neither had been touched. */
static int forget_replacement(struct change_tree *tree, struct node *node)
{
    struct node *folder = node->is_in, *old = change_tree_find_departed(tree, folder, node->name);

    if (!old || old->is_in || old->spans_runs || old->run != tree->run)
        return 0;
    if (change_tree_delete_node(tree, node) < 0)
        return -ENOMEM;
    free(take_pointer(&old->original));
    old->touched = old->written = false;
    old->run = 0;
    change_tree_put(tree, old, folder);
    return 0;
}

/* The run found an index that somebody had refreshed, and has left one with the entries that the set had left. */
static bool was_only_refreshed(const struct foreign_change *foreign_change, const void *context)
{
    const struct change_tree *tree = context;
    const struct node *node = foreign_change->node, *index = tree->latest;

    return foreign_change->run == tree->run && index->index_fingerprint &&
           foreign_change->index_fingerprint == index->index_fingerprint && !node->is_in;
}

/* OTHER_SAME compares a file with how one run found it, and says nothing of what other runs of a set did to it. */
static int note_as_same(struct change_tree *tree, struct node *node, const struct record *record)
{
    if (node->run != tree->run || (node->original && node->original->run != current_run(tree)))
        return 0;
    if (node->was_in) {
        change_tree_note(tree, node, &record->state, record->other);
        return 0;
    }
    if (tree->runs)
        change_tree_drop_foreign_changes(tree, was_only_refreshed, tree);
    if (node->spans_runs)
        return 0;
    return forget_replacement(tree, node);
}

int change_tree_add(struct change_tree *tree, const struct record *record)
{
    struct node *node;
    struct tree_position position;
    int r;

    tree->latest = NULL;
    if (record->type == RECORD_LENGTH || record->type == RECORD_PROJECT || record->type == RECORD_TIME ||
        record->type == RECORD_UNDONE)
        return 0;
    tree->sealed = record->type == RECORD_END;
    if (record->type == RECORD_END)
        return 0;
    if (record->type == RECORD_MISSED)
        return strv_add(&tree->missed, record->path);
    if (change_tree_make_root(tree) < 0)
        return -ENOMEM;
    r = find_position(tree, record->path, &position);
    if (r < 0)
        return r;
    if (record->type == RECORD_MADE || record->type == RECORD_STORE)
        return make_node(tree, position, record);
    node = tree->latest = node_at(tree, position, record->type == RECORD_AFTER);
    if (!node)
        return -ENOMEM;
    if (record->type != RECORD_AFTER)
        return change_node(tree, node, position, record);
    node->touched = true;
    if (text_equal(record->other, OTHER_SAME))
        return note_as_same(tree, node, record);
    change_tree_note(tree, node, &record->state, record->other);
    return 0;
}

void change_tree_note(const struct change_tree *tree, struct node *node, const struct file_state *state,
                      const char *other)
{
    const struct file_state *old = node->original ? &node->original->state : NULL;
    const char *index = after_prefix(other, OTHER_INDEX);
    struct node *replaced;

    node->after_mode = (uint16_t)state->mode;
    node->was_left_empty = !state->size;
    node->after_fingerprint = contents_fingerprint(state);
    if (index || !*other) {
        if (index)
            node->index_fingerprint = (uint32_t)strtoul(index, NULL, 16);
        else
            node->index_fingerprint = 0;
    }
    if (old) {
        bool differs = !S_ISDIR(old->mode) && contents_fingerprint(old) != node->after_fingerprint;

        node->written &= !text_equal(other, OTHER_SAME);
        node->was_rewritten &= node->spans_runs && !text_equal(other, OTHER_SAME);
        node->was_rewritten |= text_equal(other, OTHER_REWRITTEN);
        node->contents_changed = differs || node->was_rewritten;
        node->state_changed = old->mode != state->mode || old->uid != state->uid || old->gid != state->gid;
    } else if (text_equal(other, OTHER_SAME) && (replaced = change_tree_find_departed(tree, node->is_in, node->name))) {
        node->stays = replaced->stays = true;
    }
}
