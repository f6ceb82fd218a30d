#include "store/undo/hard_links.h"

#include "base/text.h"
#include "store/runs/runs.h"

struct linked_name {
    struct node *node;
    size_t earlier; /* the place of the file's name before this one, plus one */
};

void hard_links_free(struct hard_links *links)
{
    number_map_free(&links->latest_name);
    number_map_free(&links->files);
    number_map_free(&links->first_inodes);
    number_map_free(&links->relinked);
    free(links->names);
}

/* A redo may have given a file another inode, so each inode leads to the first one that was seen for it. NULL without
 * memory. */
static const uint64_t *find_file(struct hard_links *links, const struct node *node, const struct file_state *state)
{
    uint64_t inode = file_state_key(state);
    const uint64_t *known = number_map_find(&links->files, (uintptr_t)node);
    uint64_t *file = number_map_add(&links->first_inodes, inode);

    if (file && !*file)
        *file = known ? *known : inode;
    return file;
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

/* A run drops the copy of a file that it turns out not to have changed. */
static bool has_left_copy(const struct hard_links *links, const struct change_tree *tree, const struct record *record)
{
    struct kept_name name =
        kept_name(&record->state, text_equal(record->other, OTHER_LATER_COPY), contents_fingerprint(&record->state));

    return record->type == RECORD_WRITTEN &&
           store_run_has(links->runs, kept_name_in(tree->runs[tree->run].id, name).text);
}

/* `other` is another name of the record's file. */
static int apply_to_other(const struct hard_links *links, struct change_tree *tree, struct node *other,
                          const struct record *record)
{
    bool changes_in_place = record->type != RECORD_DELETED && !record_is_move(record);

    if (record->type == RECORD_AFTER) {
        if (other->is_in && !node_was_left_as(other, &record->state))
            change_tree_note(tree, other, &record->state, "");
        return 0;
    }
    if (other->run != tree->run && other->after_mode && !node_was_left_as(other, &record->state))
        return change_tree_add_foreign_change(tree, record->path, tree->latest, NULL);
    if (!number_map_find(&links->files, (uintptr_t)tree->latest))
        share_original(tree->latest, other);
    /* For a name that was deleted, this takes the place of a link that the write is about to spoil. */
    if (other->original && !other->written && !other->appended && has_left_copy(links, tree, record)) {
        change_tree_note_copy(tree, other, record);
        other->written = true;
    }
    if (changes_in_place)
        other->after_mode = 0;
    return 0;
}

static bool is_change_in_place(const struct record *record)
{
    return record->type == RECORD_WRITTEN || record->type == RECORD_APPENDED || record->type == RECORD_TOUCHED;
}

/* Whether undoing this name undoes a change to its file. Of one that was only moved, no old state is known. */
static bool takes_change_back(const struct hard_links *links, const struct node *node)
{
    if (node->was_in)
        return node->original;
    return !number_map_find(&links->relinked, (uintptr_t)node);
}

int hard_links_add_record(struct hard_links *links, struct change_tree *tree, const struct record *record)
{
    const uint64_t *file, *latest;
    bool knows_other_name = false;
    int r = change_tree_add(tree, record);

    if (r >= 0 && tree->latest && record->type == RECORD_MADE && text_equal(record->other, OTHER_LINKED))
        return number_map_add(&links->relinked, (uintptr_t)tree->latest) ? 0 : -ENOMEM;
    if (r < 0 || !tree->latest || !S_ISREG(record->state.mode) || text_equal(record->other, OTHER_SAME))
        return r;
    file = find_file(links, tree->latest, &record->state);
    if (!file)
        return -ENOMEM;
    latest = number_map_find(&links->latest_name, *file);
    for (size_t place = latest ? *latest : 0; r == 0 && place; place = links->names[place - 1].earlier) {
        struct node *other = links->names[place - 1].node;

        if (other != tree->latest && (other->is_in || other->was_in) &&
            *number_map_find(&links->files, (uintptr_t)other) == *file) {
            r = apply_to_other(links, tree, other, record);
            knows_other_name |= takes_change_back(links, other);
        }
    }
    /* Removing this name would not take the change back. */
    if (r == 0 && !knows_other_name && is_change_in_place(record) &&
        number_map_find(&links->relinked, (uintptr_t)tree->latest))
        r = change_tree_add_foreign_change(tree, record->path, tree->latest, NULL);
    if (r < 0)
        return r;
    return remember(links, tree->latest, *file);
}
