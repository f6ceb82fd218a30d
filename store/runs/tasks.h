/* The tasks that the stored runs are part of. A task is all runs that carry its name, in whichever project. */
#pragma once

#include "store/runs/index.h"

/* Its texts point into the index. */
struct task {
    uint64_t key;
    const char *name;
    const char *agent; /* "" if it is not known */
    const char *cwd;   /* of its first stored run */
    const char *latest_run;
    time_t started, last_activity;
    uint32_t turns; /* with those that were pruned */
    size_t runs, edits, live;
    bool is_here; /* it has a run in this project, or in a work tree beside it */
};

struct tasks {
    struct task *items; /* the one with the latest activity first */
    size_t count;
};

#define auto_tasks CLEANUP(tasks_free) struct tasks

static inline void tasks_free(struct tasks *tasks)
{
    free(tasks->items);
}

/* Also numbers the turns of the index's entries. */
int tasks_read(struct run_index *index, struct tasks *tasks, struct error *error);

/* The task of that name, or else the only one whose name starts so. With `all`, those of other projects count too. */
int tasks_find(const struct tasks *tasks, const char *name, bool all, const struct task **ret, struct error *error);
