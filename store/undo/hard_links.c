#include "store/undo/hard_links.h"

#include "base/text.h"

struct linked_name {
    struct node *node;
    size_t earlier; /* the place of the file's name before this one, plus one */
};

void hard_links_free(struct hard_links *links)
{
    number_map_free(&links->latest_name);
    number_map_free(&links->files);
    free(links->names);
}

static uint64_t file_key(const struct file_state *state)
{
    const uint64_t numbers[] = { state->inode, state->birth };

    return hash_bytes(0, numbers, sizeof(numbers));
}

static int remember(struct hard_links *links, struct node *node, uint64_t file)
{
    uint64_t *known = number_map_add(&links->files, (uintptr_t)node), *latest;

    if (!known)
        return -ENOMEM;
    if (*known == file)
        return 0;
    *known = file;
    latest = number_map_add(&links->latest_name, file);
    if (!latest || array_grow(&links->names, links->count, sizeof(*links->names)) < 0)
        return -ENOMEM;
    links->names[links->count++] = (struct linked_name){ .node = node, .earlier = *latest };
    *latest = links->count;
    return 0;
}

/* The name is new to the change tree, but the file was changed before, and its old state is the one from then. */
static void share_original(struct node *node, const struct node *other)
{
    if (!node->original || !other->original || node->appended || other->appended)
        return;
    node->original->state = other->original->state;
    if (!other->written)
        return;
    node->original->kept_fingerprint = other->original->kept_fingerprint;
    node->original->run = other->original->run;
    node->later_copy = other->later_copy;
    node->unkept = other->unkept;
    node->written = true;
}

/* `other` is another name of the record's file, which a different run has changed. */
static int apply_to_other(struct change_tree *tree, struct node *other, const struct record *record, bool is_new_name)
{
    bool is_copied = record->type == RECORD_WRITTEN && !text_equal(record->other, OTHER_UNKEPT);

    if (record->type == RECORD_AFTER) {
        if (!other->after_mode)
            change_tree_note(tree, other, &record->state, "");
        return 0;
    }
    if (other->after_mode && !node_was_left_as(other, &record->state))
        return change_tree_add_foreign_change(tree, record->path, tree->latest, NULL);
    if (is_new_name)
        share_original(tree->latest, other);
    if (is_copied && other->original && !other->written && !other->appended)
        change_tree_note_copy(tree, other, record);
    other->written |= is_copied;
    if (record->type != RECORD_DELETED && !record_is_move(record))
        other->after_mode = 0;
    return 0;
}

int hard_links_add_record(struct hard_links *links, struct change_tree *tree, const struct record *record)
{
    uint64_t file = file_key(&record->state);
    const uint64_t *latest = number_map_find(&links->latest_name, file);
    int r = change_tree_add(tree, record);
    bool is_new_name;

    if (r < 0 || !tree->latest || !S_ISREG(record->state.mode) || text_equal(record->other, OTHER_SAME))
        return r;
    is_new_name = !number_map_find(&links->files, (uintptr_t)tree->latest);
    for (size_t place = latest ? *latest : 0; r == 0 && place; place = links->names[place - 1].earlier) {
        struct node *other = links->names[place - 1].node;

        if (other != tree->latest && other->is_in && other->run != tree->run &&
            *number_map_find(&links->files, (uintptr_t)other) == file)
            r = apply_to_other(tree, other, record, is_new_name);
    }
    if (r < 0)
        return r;
    return remember(links, tree->latest, file);
}
