#include "store/runs/pruned_runs.h"

#include <sys/stat.h>

#include "base/io.h"
#include "base/text.h"
#include "store/log/reader.h"
#include "store/runs/run_changes.h"
#include "store/runs/run_facts.h"

/* A line has `version`, `run`, and the `cwd`, `projects`, `projectIds`, `task` and `turn` of the run's start. */
#define LIST_VERSION 1
#define MAX_LIST_BYTES (512 * 1024)
#define RUN_MEMBER "\"run\":\""
#define TASK_MEMBER "\"task\":\""

static bool may_have_changed_files(const struct world *world, int runs, int folder, const char *id)
{
    auto_free struct run_facts *facts = NULL;

    if (run_has_huge_journal(folder) || run_facts_read(world, runs, id, &facts) < 0)
        return true;
    return facts->flags & (RUN_HAS_CHANGES | RUN_HAS_GAPS);
}

int pruned_runs_make_line(const struct world *world, int runs, const char *id, struct buf *line)
{
    auto_close int folder = open_folder(runs, id);
    auto_json *start = store_read_start(folder), *entry = NULL;
    bool is_undo = json_object_get(start, "undoes") && !json_is_true(json_object_get(start, "redo"));

    if (is_undo || !may_have_changed_files(world, runs, folder, id) || run_standing_read(world, id) == RUN_UNDONE)
        return 0;
    entry =
        json_pack("{si ss sO* sO* sO*}", "version", LIST_VERSION, "run", id, "cwd", json_object_get(start, "cwd"),
                  "projects", json_object_get(start, "projects"), "projectIds", json_object_get(start, "projectIds"));
    json_object_update_new(
        entry, json_pack("{sO* sO*}", "task", json_object_get(start, "task"), "turn", json_object_get(start, "turn")));
    return json_add_line(line, entry);
}

int pruned_runs_add(const struct world *world, const struct buf *line)
{
    auto_close int state = -1, fd = -1;
    off_t length;
    int r;

    if (!line->length)
        return 0;
    state = state_open_folder(world, "", false);
    fd = openat(state, PRUNED_RUNS_FILE, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return last_error();
    length = lseek(fd, 0, SEEK_END);
    r = write_all(fd, line->data, line->length);
    /* Half a line would spoil the next. */
    if (r < 0 && ftruncate(fd, length) < 0)
        return last_error();
    return r;
}

static int open_list(const struct world *world)
{
    auto_close int state = state_open_folder(world, "", false);

    return openat(state, PRUNED_RUNS_FILE, O_RDONLY | O_CLOEXEC);
}

static bool is_of_stored_task(const struct log_reader *reader, const struct number_map *tasks)
{
    auto_json *entry = NULL;

    if (!log_reader_line_has(reader, TASK_MEMBER))
        return false;
    entry = log_reader_record(reader);
    return number_map_find(tasks, run_task_key(entry));
}

void pruned_runs_trim(const struct world *world, const struct number_map *tasks)
{
    auto_close int state = state_open_folder(world, "", false);
    auto_log_reader reader = { .fd = open_list(world) };
    auto_buf kept = { 0 };
    struct stat st;
    off_t left;
    int r;

    if (fstat(reader.fd, &st) < 0 || st.st_size <= MAX_LIST_BYTES)
        return;
    for (left = st.st_size; (r = log_reader_next(&reader)) > 0; left -= (off_t)reader.length)
        if (left <= MAX_LIST_BYTES / 2 || is_of_stored_task(&reader, tasks))
            buf_add(&kept, reader.line, reader.length);
    if (r == 0 && !kept.failed && (off_t)kept.length < st.st_size)
        replace_file_at(state, PRUNED_RUNS_FILE, kept.data, kept.length, 0600);
}

/* Steps to the next line, and gives its run without the cost of parsing it. */
static bool next_run(struct log_reader *reader, char id[RUN_ID_SIZE])
{
    while (log_reader_next(reader) > 0) {
        const char *member = memmem(reader->line, reader->length, RUN_MEMBER, strlen(RUN_MEMBER));

        if (!member || member + strlen(RUN_MEMBER) + RUN_ID_SIZE > reader->line + reader->length)
            continue;
        copy_text(id, RUN_ID_SIZE, member + strlen(RUN_MEMBER));
        return true;
    }
    return false;
}

bool pruned_runs_find_named(const struct world *world, const char *name, char id[RUN_ID_SIZE])
{
    auto_log_reader reader = { .fd = open_list(world) };
    char run[RUN_ID_SIZE];
    bool found = false;

    while (next_run(&reader, run))
        if (run_is_named(run, name) && (!found || strcmp(run, id) > 0))
            found = copy_text(id, RUN_ID_SIZE, run);
    return found;
}

static bool is_wanted(const struct setup *setup, const struct pruned_filter *filter, const struct log_reader *reader)
{
    auto_json *entry = NULL;

    if (filter->task_key && !log_reader_line_has(reader, TASK_MEMBER))
        return false;
    entry = log_reader_record(reader);
    if (!filter->task_key)
        return start_belonging(entry, setup) == BELONGS_HERE;
    if (run_task_key(entry) != filter->task_key)
        return false;
    if (!filter->turn_key || (filter->or_after && strcmp(json_text(entry, "run"), filter->or_after) > 0))
        return true;
    return run_turn_key(entry, json_text(entry, "run")) == filter->turn_key;
}

int pruned_runs_list(const struct setup *setup, const struct pruned_filter *filter, struct strv *ids)
{
    auto_log_reader reader = { .fd = open_list(&setup->world) };
    char run[RUN_ID_SIZE];

    while (next_run(&reader, run))
        if (strcmp(run, filter->since) >= 0 && is_wanted(setup, filter, &reader) && strv_add(ids, run) < 0)
            return -ENOMEM;
    strv_sort(ids);
    return 0;
}
