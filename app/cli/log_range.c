#include "app/cli/log_range.h"

#include "base/output.h"
#include "base/text.h"
#include "store/runs/run_changes.h"
#include "supervisor/wording/refusals.h"

#define MAX_NAMED_PATHS 10

static int collect_path(void *paths, const char *path, bool is_moved)
{
    (void)is_moved;
    return strv_add(paths, path);
}

/* At the default audit level, only the journal has these. */
static void print_changed_paths(const struct setup *setup, const struct run_facts *facts)
{
    static const char *const headings[] = {
        [RUN_STANDS] = "changed", [RUN_PARTLY_UNDONE] = "changed (partly undone)", [RUN_UNDONE] = "changed (undone)"
    };
    auto_strv paths = { 0 };
    struct run_changes changes = { .take_path = collect_path, .context = &paths };
    auto_buf line = { 0 };
    size_t count = 0;

    if (!facts->changes || run_changes_read(&setup->world, facts->id, &changes) < 0)
        return;
    strv_sort(&paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];

        if ((i == 0 || !text_equal(path, paths.items[i - 1])) && ++count <= MAX_NAMED_PATHS)
            buf_printf(&line, "%s%s", count > 1 ? ", " : "", shown_path(setup, path));
    }
    if (count > MAX_NAMED_PATHS)
        buf_printf(&line, " and %zu more", count - MAX_NAMED_PATHS);
    print_line("%s: %s", headings[run_standing_read(&setup->world, facts->id)], buf_text(&line));
}

static int print_run(const struct setup *setup, const struct run_facts *facts, const struct log_view *view,
                     struct error *error)
{
    auto_close int folder = store_open_run(&setup->world, facts->id);
    int r;

    if (folder < 0 || (facts->flags & RUN_HAS_EMPTY_LOG))
        return 0;
    r = print_log_view(folder, facts->id, view, error);
    if (r == 0 && log_view_is_tree(view))
        print_changed_paths(setup, facts);
    return r;
}

static void print_parting(const struct index_entry *entry, const struct index_entry *previous)
{
    if (previous)
        putchar('\n');
    if (!entry->turn || (previous && previous->facts->turn_key == entry->facts->turn_key))
        return;
    print_line("== turn %u of task %s", entry->turn, run_text(entry->facts, RUN_TASK));
    putchar('\n');
}

int print_range_log(struct run_index *index, const struct range *range, const struct log_view *view,
                    struct error *error)
{
    const struct index_entry *previous = NULL;
    auto_tasks tasks = { 0 };
    int r = 0;

    /* That numbers the turns. */
    if (!range->task.key && log_view_is_tree(view))
        r = tasks_read(index, &tasks, error);
    for (size_t i = 0; r >= 0 && i < index->count && !ferror(stdout); i++) {
        struct index_entry *entry = &index->entries[i];

        r = range_has(range, index, entry, error);
        if (r <= 0)
            continue;
        if (log_view_is_tree(view))
            print_parting(entry, previous);
        previous = entry;
        r = print_run(index->setup, entry->facts, view, error);
    }
    return SMALLER(r, 0);
}
