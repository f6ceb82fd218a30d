#include "supervisor/live/linux/live_runs.h"

#include <limits.h>

#include "base/io.h"
#include "base/os/linux/proc.h"
#include "base/text.h"
#include "store/live/live_log.h"
#include "store/runs/work_trees.h"

int live_processes_add(struct live_processes *processes, struct live_process process)
{
    int r = array_grow(&processes->items, processes->count, sizeof(process));

    if (r < 0)
        return r;
    processes->items[processes->count++] = process;
    return 0;
}

bool live_processes_have(const struct live_processes *processes, pid_t pid)
{
    for (size_t i = 0; i < processes->count; i++)
        if (processes->items[i].id.pid == pid)
            return true;
    return false;
}

void live_processes_free(struct live_processes *processes)
{
    free(processes->items);
    *processes = (struct live_processes){ 0 };
}

void live_runs_free(struct live_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        json_decref(runs->items[i].start);
        live_processes_free(&runs->items[i].supervisors);
        live_processes_free(&runs->items[i].processes);
        listeners_free(&runs->items[i].listeners);
    }
    free(runs->items);
    *runs = (struct live_runs){ 0 };
}

struct live_run *live_runs_get(const struct live_runs *runs, const char *id)
{
    for (size_t i = 0; i < runs->count; i++)
        if (text_equal(runs->items[i].id, id))
            return &runs->items[i];
    return NULL;
}

bool live_scope_depends_on(const struct live_scope *scope, pid_t pid)
{
    return pid == scope->caller || process_descends(scope->caller, pid);
}

/* An isolated run reaches only those of its own session. */
static int open_run_of_session(const struct setup *setup, const char *id)
{
    auto_close int folder = setup->settings.session ? store_open_run(&setup->world, id) : -ENOENT;
    auto_json *start = NULL;

    if (folder < 0)
        return folder;
    start = store_read_start(folder);
    if (!text_equal(json_text(start, "session"), setup->settings.session))
        return -ENOENT;
    return take_fd(&folder);
}

int live_run_open_folder(const struct live_scope *scope, const char *id)
{
    if (scope->own && text_equal(id, scope->own->id))
        return or_errno(fcntl(scope->own->folder, F_DUPFD_CLOEXEC, 0));
    if (scope->own && scope->setup->settings.mode != MODE_LOCAL)
        return open_run_of_session(scope->setup, id);
    return store_open_run(&scope->setup->world, id);
}

/* The folder of the run whose log a descriptor is open to write, or -errno. */
static int open_run_behind(const struct live_scope *scope, int descriptors, const char *name, char id[RUN_ID_SIZE])
{
    auto_close int folder = -1;
    struct stat link, file;
    char path[PATH_MAX];

    if (read_link_at(descriptors, name, path, sizeof(path)) < 0 || !live_log_run_of(path, id))
        return -ENOENT;
    /* The link's mode tells how the file was opened. */
    if (fstatat(descriptors, name, &link, AT_SYMLINK_NOFOLLOW) < 0 || !(link.st_mode & S_IWUSR))
        return -ENOENT;
    folder = live_run_open_folder(scope, id);
    if (folder < 0 || fstatat(descriptors, name, &file, 0) < 0 || !live_log_is(folder, &file))
        return -ENOENT;
    return take_fd(&folder);
}

static int open_run_held_by(const struct live_scope *scope, pid_t pid, char id[RUN_ID_SIZE])
{
    auto_closedir DIR *descriptors = process_open_descriptors(pid);

    for (const char *name; descriptors && (name = next_name(descriptors));) {
        int folder = open_run_behind(scope, dirfd(descriptors), name, id);

        if (folder >= 0)
            return folder;
    }
    return -ENOENT;
}

static bool is_of_project(const struct live_scope *scope, const json_t *start)
{
    if (start_belonging(start, scope->setup) != BELONGS_ELSEWHERE)
        return true;
    /* A run may be able to write a .git file, and so to pass for a work tree of any repository. */
    return !scope->own && started_in_work_tree_beside(start, scope->setup);
}

/* Adds nothing for a run that the scope may not see. */
static int add_run(const struct live_scope *scope, struct live_runs *runs, const char *id, int folder)
{
    auto_json *start = store_read_start(folder);
    struct live_run run = { .is_asking = scope->own && text_equal(id, scope->own->id) };

    /* An undo and an agent's edit have a log too, but no command. */
    if (!start || json_object_get(start, "undoes") || json_object_get(start, "tool"))
        return 0;
    run.is_of_project = run.is_asking || is_of_project(scope, start);
    if (scope->own && !run.is_of_project)
        return 0;
    if (array_grow(&runs->items, runs->count, sizeof(run)) < 0)
        return -ENOMEM;
    copy_text(run.id, sizeof(run.id), id);
    run.start = json_incref(start);
    runs->items[runs->count++] = run;
    return 0;
}

static int note_if_holder(const struct live_scope *scope, struct live_runs *runs, struct live_process process,
                          bool leads_session)
{
    char id[RUN_ID_SIZE];
    auto_close int folder = open_run_held_by(scope, process.id.pid, id);
    struct live_run *run;

    if (folder < 0)
        return 0;
    if (!live_runs_get(runs, id) && add_run(scope, runs, id, folder) < 0)
        return -ENOMEM;
    run = live_runs_get(runs, id);
    if (!run)
        return 0;
    /* The other holders are a signal witness, and a child before its exec. */
    if (process.id.pid == record_number(run->start, "pid"))
        run->front = process.id;
    else if (leads_session)
        return live_processes_add(&run->supervisors, process);
    return 0;
}

static int add_children(struct live_run *run, const struct live_processes *all, pid_t parent)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].parent == parent && live_processes_add(&run->processes, all->items[i]) < 0)
            return -ENOMEM;
    return 0;
}

/* A supervisor is a subreaper, so a daemon stays below it. */
static int add_processes(const struct live_scope *scope, struct live_run *run, const struct live_processes *all)
{
    for (size_t i = 0; i < run->supervisors.count; i++)
        if (add_children(run, all, run->supervisors.items[i].id.pid) < 0)
            return -ENOMEM;
    /* The list was not read in one moment, so a number that was used again could make a loop. */
    for (size_t i = 0; i < run->processes.count && run->processes.count < all->count; i++)
        if (add_children(run, all, run->processes.items[i].id.pid) < 0)
            return -ENOMEM;
    run->is_asking |= live_processes_have(&run->processes, scope->caller);
    return 0;
}

static int compare_runs(const void *a, const void *b)
{
    return strcmp(((const struct live_run *)a)->id, ((const struct live_run *)b)->id);
}

int live_runs_find(const struct live_scope *scope, struct live_runs *runs)
{
    auto_live_processes all = { 0 };
    auto_pids pids = { 0 };

    process_list(&pids);
    if (!pids.count)
        return -ENOENT;
    for (size_t i = 0; i < pids.count; i++) {
        struct live_process process = { .id.pid = pids.items[i] };
        struct process_stat stat;

        if (process_stat(process.id.pid, &stat) < 0 || (stat.state == 'Z' && !process_living_thread(process.id.pid)))
            continue;
        process.id.started = stat.started;
        process.parent = stat.parent;
        if (live_processes_add(&all, process) < 0)
            return -ENOMEM;
        /* A run's own processes block every signal, and few others do. That spares reading everybody's descriptors. */
        if (!(stat.blocked & BIT_OF(STOP_SIGNAL)))
            continue;
        if (note_if_holder(scope, runs, process, stat.session == process.id.pid) < 0)
            return -ENOMEM;
    }
    for (size_t i = 0; i < runs->count; i++)
        if (add_processes(scope, &runs->items[i], &all) < 0)
            return -ENOMEM;
    if (runs->count)
        qsort(runs->items, runs->count, sizeof(*runs->items), compare_runs);
    return 0;
}

/* A container's servers are in its own network, but for those on a port that it shares with the machine. */
static int add_listeners(struct live_run *run, const struct listeners *here)
{
    auto_listeners there = { 0 };

    if (text_equal(json_text(run->start, "mode"), "container") && run->supervisors.count)
        listeners_read_around(run->supervisors.items[0].id.pid, &there);
    for (size_t i = 0; there.count && i < here->count; i++)
        if (!listeners_find(&there, here->items[i].inode) && listeners_add(&there, &here->items[i]) < 0)
            return -ENOMEM;
    for (size_t i = 0; i < run->processes.count; i++)
        if (listeners_of_process(there.count ? &there : here, run->processes.items[i].id.pid, &run->listeners) < 0)
            return -ENOMEM;
    return 0;
}

int live_runs_add_listeners(struct live_runs *runs)
{
    auto_listeners all = { 0 };
    int r;

    if (!runs->count)
        return 0;
    r = listeners_read(&all);
    for (size_t i = 0; r == 0 && i < runs->count; i++)
        r = add_listeners(&runs->items[i], &all);
    return r;
}
