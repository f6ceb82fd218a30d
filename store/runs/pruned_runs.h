/* Remembers the latest runs that were pruned while an undo could have wanted them, so that it can say so. */
#pragma once

#include "store/runs/runs.h"

/* Notes a run that is about to be removed. Call it with the pruning's lock. */
int pruned_runs_add(const struct world *world, int folder, const char *id);

/* Forgets all but the latest. */
void pruned_runs_trim(const struct world *world);

/* Finds the one that `name` gives or, with a NULL `name`, this project's latest. */
bool pruned_runs_find(const struct setup *setup, const char *name, char id[RUN_ID_SIZE]);
