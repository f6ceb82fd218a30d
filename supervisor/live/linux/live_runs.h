/*
 * Finds the live runs, with their processes and ports.
 *
 * A run's front and supervisors hold its log open for writing, which no sandboxed command can do. So /proc tells them,
 * and a run needs to register nowhere.
 */
#pragma once

#include <signal.h>

#include "base/os/linux/listeners.h"
#include "base/os/process.h"
#include "store/runs/run_record.h"

/* Asks a supervisor to stop its tree. No program uses it, so a `pkill -f` that is meant for the command won't send it.
 */
#define STOP_SIGNAL SIGSTKFLT

/* Who asks. All of it is borrowed. */
struct live_scope {
    const struct setup *setup;
    /* The asker's sandboxed run, or NULL. It sees only its projects' runs and, in an isolated mode, only itself. */
    const struct run_record *own;
    pid_t caller;
};

struct live_process {
    struct process_id id;
    pid_t parent;
};

struct live_processes {
    struct live_process *items;
    size_t count;
};

struct live_run {
    char id[RUN_ID_SIZE];
    json_t *start;           /* its log's first record */
    bool is_of_project;      /* of the scope's */
    bool is_asking;          /* the caller is one of its processes */
    struct process_id front; /* pid 0 if it has returned, or cannot be seen */
    struct live_processes supervisors;
    struct live_processes processes; /* the command's; each comes after its parent */
    struct listeners listeners;      /* a socket is there for each process that holds it */

    bool is_chosen; /* to be listed or stopped */
    bool has_ended; /* after a stop */
};

struct live_runs {
    struct live_run *items; /* the oldest first */
    size_t count;
};

#define auto_live_runs CLEANUP(live_runs_free) struct live_runs

void live_runs_free(struct live_runs *runs);

/* Finds all that the scope may see, but not yet their listeners. `runs` starts zeroed, and needs freeing either way. */
int live_runs_find(const struct live_scope *scope, struct live_runs *runs);
int live_runs_add_listeners(struct live_runs *runs);

/* The one with this whole name, or NULL. */
struct live_run *live_runs_get(const struct live_runs *runs, const char *id);

int live_run_open_folder(const struct live_scope *scope, const char *id);

int live_processes_add(struct live_processes *processes, struct live_process process);
bool live_processes_have(const struct live_processes *processes, pid_t pid);
void live_processes_free(struct live_processes *processes);

#define auto_live_processes CLEANUP(live_processes_free) struct live_processes

/* Whether the process is the caller, or one that waits for it. */
bool live_scope_depends_on(const struct live_scope *scope, pid_t pid);
