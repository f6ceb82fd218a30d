/* Remembers the latest runs that were pruned while an undo could have wanted them, so that it can say so. */
#pragma once

#include "base/number_map.h"
#include "store/runs/runs.h"

/* Its line, for a run in the folder `runs` that is about to be removed. Adds nothing if none of its changes stand. */
int pruned_runs_make_line(const struct world *world, int runs, const char *id, struct buf *line);

/* Call it with the pruning's lock. */
int pruned_runs_add(const struct world *world, const struct buf *line);

/* Forgets all but the latest, and those of the tasks whose keys are in `tasks`. */
void pruned_runs_trim(const struct world *world, const struct number_map *tasks);

/* Finds the one that `name` gives. */
bool pruned_runs_find_named(const struct world *world, const char *name, char id[RUN_ID_SIZE]);

struct pruned_filter {
    const char *since;           /* no name sorts before this */
    uint64_t task_key, turn_key; /* as in run_facts.h, or 0. Without a task, the runs are this project's */
    const char *or_after;        /* beside the turn's runs, the task's that began after this one; or NULL */
};

/* Appends their names, oldest first. */
int pruned_runs_list(const struct setup *setup, const struct pruned_filter *filter, struct strv *ids);
