#include "store/undo/databases.h"

#include "base/path.h"
#include "base/text.h"
#include "store/undo/formats.h"

enum part { PART_MAIN, PART_LOG, PART_JOURNAL, PART_MEMORY, PARTS };

static const char *const suffixes[PARTS] = { "", "-wal", "-journal", "-shm" };

/* One part, as the disk and the change tree have it. */
struct part_facts {
    struct buf path;
    struct file_state state;               /* with no mode if it is not there */
    const struct node *present, *departed; /* either may be NULL */
};

#define auto_part_facts CLEANUP(part_facts_free) struct part_facts

static void part_facts_free(struct part_facts *facts)
{
    buf_free(&facts->path);
}

static enum part part_of(const struct node *node)
{
    for (int part = PART_LOG; part < PARTS; part++)
        if (ends_with(node->name, suffixes[part]) && !text_equal(node->name, suffixes[part]))
            return part;
    return PART_MAIN;
}

/* Looks up a part of the database that `node` would be a part of. */
static void find_part(struct past_run *past, const struct node *node, enum part part, struct part_facts *facts)
{
    const struct node *folder = node_folder(node);
    const char *name;

    if (!node_path_now(folder, &facts->path) && !node_path_before(folder, &facts->path))
        return;
    buf_printf(&facts->path, "/%.*s%s", (int)(strlen(node->name) - strlen(suffixes[part_of(node)])), node->name,
               suffixes[part]);
    name = path_name(buf_text(&facts->path));
    facts->present = change_tree_find(&past->tree, folder, name);
    facts->departed = change_tree_find_departed(&past->tree, folder, name);
    if (path_opener_state(&past->opener, buf_text(&facts->path), &facts->state, NULL) < 0 ||
        !S_ISREG(facts->state.mode))
        facts->state = (struct file_state){ 0 };
}

static bool is_database(struct past_run *past, const struct part_facts *main)
{
    auto_close int fd = -1;

    if (main->state.mode)
        fd = path_opener_file(&past->opener, main->path.data);
    return fd >= 0 && sqlite_database_size(fd);
}

void spare_database_scratch(struct past_run *past)
{
    for (size_t i = 0; i < past->tree.count; i++) {
        struct node *node = past->tree.nodes[i];
        enum part part = part_of(node);
        auto_part_facts main = { 0 };

        if (part == PART_MAIN || !node->is_in || node_is_moved(node) ||
            (part != PART_MEMORY && !(node_is_made(node) && node->was_left_empty)))
            continue;
        find_part(past, node, PART_MAIN, &main);
        if (is_database(past, &main) && !(main.present && node_is_made(main.present)) && node->is_in->was_in)
            node->stays = true;
    }
}

bool is_database_scratch(struct path_opener *opener, const char *path, const struct file_state *state)
{
    const char *suffix = suffixes[!state->size && ends_with(path, suffixes[PART_LOG]) ? PART_LOG : PART_MEMORY];
    auto_free char *database = NULL;
    auto_close int fd = -1;

    if (ends_with(path, suffix))
        database = strndup(path, strlen(path) - strlen(suffix));
    if (database)
        fd = path_opener_file(opener, database);
    return fd >= 0 && sqlite_database_size(fd);
}

static bool is_newer_part(const struct past_run *past, const struct part_facts *facts)
{
    const struct file_state *state = &facts->state;

    if (!state->size || (facts->present && node_is_changed(facts->present)) ||
        (facts->departed && node_is_changed(facts->departed)))
        return false;
    if (facts->present && facts->present->after_mode)
        return !node_was_left_as(facts->present, state);
    return is_newer_than_run(past, state);
}

static bool cannot_be_restored(struct past_run *past, const struct node *node)
{
    return node && node_needs_contents(node) && !can_restore_contents(past, node);
}

/* A deleted database that comes back as the very file is still the one that its logs belong to. */
static bool comes_back_as_it_is(const struct past_run *past, const struct node *node)
{
    return !node->is_in && !node->written && !change_tree_find(&past->tree, node->was_in, node->name);
}

void check_database(struct past_run *past, const struct number_map *writers, const struct node *node,
                    struct database_check *check)
{
    struct part_facts parts[PARTS] = { 0 };
    enum part own = part_of(node);
    bool has_logs = false;

    if (!node_needs_contents(node) && !(node_is_made(node) && S_ISREG(node->after_mode)))
        return;
    for (int part = PART_LOG; part <= PART_JOURNAL; part++) {
        find_part(past, node, part, &parts[part]);
        has_logs |= parts[part].state.mode || parts[part].present || parts[part].departed;
    }
    if (has_logs)
        find_part(past, node, PART_MAIN, &parts[PART_MAIN]);
    if (has_logs && is_database(past, &parts[PART_MAIN])) {
        check->is_main = own == PART_MAIN;
        for (int part = PART_MAIN; part < PART_MEMORY; part++) {
            if (part == (int)own)
                continue;
            check->is_partial |=
                cannot_be_restored(past, parts[part].present) || cannot_be_restored(past, parts[part].departed);
            if (own != PART_MEMORY && (own == PART_MAIN || part == PART_MAIN) && is_newer_part(past, &parts[part]))
                strv_add(&check->newer, parts[part].path.data);
        }
        if (parts[PART_LOG].state.mode && !comes_back_as_it_is(past, node))
            check->writer = writer_of(writers, &parts[PART_LOG].state).pid;
    }
    for (int part = 0; part < PARTS; part++)
        part_facts_free(&parts[part]);
}

void database_check_free(struct database_check *check)
{
    strv_free(&check->newer);
}
