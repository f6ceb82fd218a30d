#include "store/runs/pruned_runs.h"

#include "base/io.h"
#include "base/text.h"
#include "store/log/reader.h"

/* A line has `version`, `run`, and the `cwd`, `projects` and `projectIds` of the run's start. */
#define LIST_VERSION 1
#define MAX_LIST_BYTES (512 * 1024)

int pruned_runs_add(const struct world *world, int folder, const char *id)
{
    auto_json *start = store_read_start(folder), *entry = NULL;
    auto_close int state = -1, fd = -1;
    auto_buf line = { 0 };
    bool is_undo = json_object_get(start, "undoes") && !json_is_true(json_object_get(start, "redo"));

    if (is_undo || store_run_has(folder, UNDONE_LINK) ||
        !(store_run_has(folder, JOURNAL_FILE) || store_run_has(folder, UNRECORDED_MARK)))
        return 0;
    entry =
        json_pack("{si ss sO* sO* sO*}", "version", LIST_VERSION, "run", id, "cwd", json_object_get(start, "cwd"),
                  "projects", json_object_get(start, "projects"), "projectIds", json_object_get(start, "projectIds"));
    state = state_open_folder(world, "", false);
    fd = openat(state, PRUNED_RUNS_FILE, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return last_error();
    if (json_add_line(&line, entry) < 0)
        return -ENOMEM;
    return write_all(fd, line.data, line.length);
}

void pruned_runs_trim(const struct world *world)
{
    auto_close int state = state_open_folder(world, "", false);
    auto_buf list = { 0 };
    const char *kept;

    if (read_file_at(state, PRUNED_RUNS_FILE, SIZE_MAX, &list) < 0 || list.length <= MAX_LIST_BYTES)
        return;
    kept = strchr(list.data + list.length - MAX_LIST_BYTES / 2, '\n');
    if (kept)
        replace_file_at(state, PRUNED_RUNS_FILE, kept + 1, strlen(kept + 1), 0600);
}

bool pruned_runs_find(const struct setup *setup, const char *name, char id[RUN_ID_SIZE])
{
    auto_close int state = state_open_folder(&setup->world, "", false);
    auto_log_reader reader = { .fd = openat(state, PRUNED_RUNS_FILE, O_RDONLY | O_CLOEXEC) };
    bool found = false;

    while (log_reader_next(&reader) > 0) {
        auto_json *entry = log_reader_record(&reader);
        const char *run = json_text(entry, "run");

        if (name && !run_is_named(run, name))
            continue;
        if (!name && start_belonging(entry, setup) != BELONGS_HERE)
            continue;
        if (!found || strcmp(run, id) > 0)
            copy_text(id, RUN_ID_SIZE, run);
        found = true;
    }
    return found;
}
