/* Remembers the latest runs that were pruned while an undo could have wanted them, so that it can say so. */
#pragma once

#include "store/runs/runs.h"

/* Notes a run that is about to be removed. Call it with the pruning's lock. */
int pruned_runs_add(const struct world *world, int folder, const char *id);

/* Forgets all but the latest. */
void pruned_runs_trim(const struct world *world);

/* Finds the one that `name` gives. */
bool pruned_runs_find_named(const struct world *world, const char *name, char id[RUN_ID_SIZE]);

struct pruned_filter {
    const char *since;           /* no name sorts before this */
    uint64_t task_key, turn_key; /* as in run_facts.h, or 0. Without a task, the runs are this project's */
};

/* Appends their names, oldest first. */
int pruned_runs_list(const struct setup *setup, const struct pruned_filter *filter, struct strv *ids);
