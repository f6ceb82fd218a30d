/*
 * What a run moved in from a place that undo does not cover goes back there, and that may be a temporary folder. These
 * are the files that would take somebody's later work along.
 */
#pragma once

#include "store/undo/past_run.h"
#include "store/undo/writers.h"

/* By their present paths. */
struct later_work {
    struct strv changed;      /* new, no longer as the run left them, or in a folder that cannot be listed */
    struct strv housekeeping; /* the same, but no conflict: git's objects, a refreshed index, a database's scratch */
    struct strv in_use;       /* a process has them open for writing */
};

#define auto_later_work CLEANUP(later_work_free) struct later_work

bool has_arrivals(const struct change_tree *tree);

int find_later_work_in_arrivals(struct past_run *past, const struct number_map *writers, struct later_work *found);
void later_work_free(struct later_work *work);
