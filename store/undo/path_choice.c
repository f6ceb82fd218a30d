#include "store/undo/path_choice.h"

#include "base/path.h"
#include "base/text.h"

struct traced_record {
    struct node *node;
    uint32_t run;
    struct journal_span span;
    uint64_t path_key, move_key; /* the second is of where a move led, or 0 */
    uint64_t file_key;           /* for a regular file; else 0 */
};

void path_choice_free(struct path_choice *choice)
{
    free(choice->records);
}

/* An SQLite database goes with its logs. */
static bool is_chosen_path(const struct path_choice *choice, const char *path)
{
    for (size_t i = 0; i < choice->paths->count; i++) {
        const char *suffix = after_prefix(path, choice->paths->items[i]);

        if (path_within(path, choice->paths->items[i]) || (suffix && word_in_list(suffix, "-wal -journal -shm")))
            return true;
    }
    return false;
}

static uint64_t key_of(const char *path)
{
    return hash_bytes(0, path, strlen(path)) | 1;
}

int path_choice_note(struct path_choice *choice, const struct change_tree *tree, const struct record *record,
                     struct journal_span span)
{
    struct node *node = tree->latest;

    if (!node)
        return 0;
    /* This holds for a file that the set makes and removes again, which has no other path to go by. */
    node->is_chosen = is_chosen_path(choice, record_is_move(record) ? record->other : record->path);
    if (array_grow(&choice->records, choice->count, sizeof(*choice->records)) < 0)
        return -ENOMEM;
    choice->records[choice->count++] =
        (struct traced_record){ .node = node,
                                .run = tree->run,
                                .span = span,
                                .file_key = S_ISREG(record->state.mode) ? file_state_key(&record->state) : 0,
                                .path_key = key_of(record->path),
                                .move_key = record_is_move(record) ? key_of(record->other) : 0 };
    return 0;
}

static bool has_chosen_path(const struct path_choice *choice, const struct node *node, struct buf *path)
{
    buf_cut(path, 0);
    if (node_path_now(node, path) && is_chosen_path(choice, path->data))
        return true;
    buf_cut(path, 0);
    return node_path_before(node, path) && is_chosen_path(choice, path->data);
}

/* A folder that goes back to its old name takes along all that it had then. */
static bool was_in_chosen_folder(const struct path_choice *choice, const struct node *node, struct buf *path)
{
    for (const struct node *folder = node->was_in; folder; folder = folder->was_in)
        if (node_is_moved(folder) && has_chosen_path(choice, folder, path))
            return true;
    return false;
}

/* To write a file's old contents is to write them under each of its names. */
static int choose_other_names(const struct path_choice *choice)
{
    auto_number_map files = { 0 };

    for (size_t i = 0; i < choice->count; i++) {
        const struct traced_record *record = &choice->records[i];

        if (record->file_key && record->node->is_chosen && node_is_altered(record->node) &&
            !number_map_add(&files, record->file_key))
            return -ENOMEM;
    }
    for (size_t i = 0; i < choice->count; i++) {
        const struct traced_record *record = &choice->records[i];

        if (record->file_key && node_is_altered(record->node) && number_map_find(&files, record->file_key))
            record->node->is_chosen = true;
    }
    return 0;
}

/* What comes back needs the folders that it was in. */
static void choose_lost_folders(const struct node *node)
{
    for (struct node *folder = node->was_in; folder && node_is_gone(folder); folder = folder->was_in) {
        folder->is_only_needed |= !folder->is_chosen;
        folder->is_chosen = true;
    }
}

/*
 * Lists the paths of the folders that come back only to hold something. Each then counts as if it had always been
 * there. That cannot be if a move led from or to one, as other records would name a folder that never was.
 */
static int list_lasting_folders(const struct path_choice *choice, struct number_map *folders)
{
    for (size_t i = 0; i < choice->count; i++)
        if (choice->records[i].node->is_only_needed && !number_map_add(folders, choice->records[i].path_key))
            return -ENOMEM;
    for (size_t i = 0; i < choice->count; i++) {
        const struct traced_record *record = &choice->records[i];

        if (record->move_key &&
            (number_map_find(folders, record->path_key) || number_map_find(folders, record->move_key)))
            number_map_free(folders);
    }
    return 0;
}

static int hand_out_spans(const struct path_choice *choice, struct run_set *set)
{
    auto_number_map folders = { 0 };
    int r = list_lasting_folders(choice, &folders);

    for (size_t i = 0; r == 0 && i < choice->count; i++) {
        const struct traced_record *record = &choice->records[i];

        if ((record->node->is_chosen && !record->node->is_only_needed) || number_map_find(&folders, record->path_key))
            r = journal_spans_add(&set->members[record->run - 1].chosen, record->span);
    }
    return r;
}

static bool is_not_chosen(const struct foreign_change *foreign_change, const void *context)
{
    (void)context;
    return !foreign_change->node->is_chosen;
}

static void choose_missed(const struct path_choice *choice, struct strv *missed)
{
    size_t count = 0;

    for (size_t i = 0; i < missed->count; i++) {
        char *path = take_pointer(&missed->items[i]);
        bool is_chosen = is_chosen_path(choice, path);

        for (size_t j = 0; j < choice->paths->count; j++)
            is_chosen |= path_within(choice->paths->items[j], path);
        if (is_chosen)
            missed->items[count++] = path;
        else
            free(path);
    }
    missed->count = count;
}

int path_choice_apply(const struct path_choice *choice, struct run_set *set, struct change_tree *tree)
{
    auto_buf path = { 0 };

    for (size_t i = 0; i < tree->count; i++)
        tree->nodes[i]->is_chosen =
            has_chosen_path(choice, tree->nodes[i], &path) || was_in_chosen_folder(choice, tree->nodes[i], &path);
    if (choose_other_names(choice) < 0)
        return -ENOMEM;
    for (size_t i = 0; i < tree->count; i++)
        if (tree->nodes[i]->is_chosen && node_is_changed(tree->nodes[i]))
            choose_lost_folders(tree->nodes[i]);
    for (size_t i = 0; i < tree->count; i++)
        tree->nodes[i]->stays |= !tree->nodes[i]->is_chosen;
    change_tree_drop_foreign_changes(tree, is_not_chosen, NULL);
    choose_missed(choice, &tree->missed);
    if (path.failed)
        return -ENOMEM;
    return hand_out_spans(choice, set);
}
