#include "store/undo/path_choice.h"

#include "base/path.h"
#include "base/text.h"

struct traced_record {
    const struct node *node;
    uint32_t run;
    struct journal_span span;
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
    choice->records[choice->count++] = (struct traced_record){ .node = node, .run = tree->run, .span = span };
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

/* What comes back needs the folders that it was in. */
static void choose_lost_folders(const struct node *node)
{
    for (struct node *folder = node->was_in; folder && node_is_gone(folder); folder = folder->was_in)
        folder->is_chosen = true;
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
        tree->nodes[i]->is_chosen = has_chosen_path(choice, tree->nodes[i], &path);
    for (size_t i = 0; i < tree->count; i++)
        if (tree->nodes[i]->is_chosen && node_is_changed(tree->nodes[i]))
            choose_lost_folders(tree->nodes[i]);
    for (size_t i = 0; i < tree->count; i++)
        tree->nodes[i]->stays |= !tree->nodes[i]->is_chosen;
    change_tree_drop_foreign_changes(tree, is_not_chosen, NULL);
    choose_missed(choice, &tree->missed);
    for (size_t i = 0; i < choice->count; i++) {
        const struct traced_record *record = &choice->records[i];

        if (record->node->is_chosen && journal_spans_add(&set->members[record->run - 1].chosen, record->span) < 0)
            return -ENOMEM;
    }
    return buf_status(&path);
}
