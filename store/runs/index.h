/* Lists the stored runs. */
#pragma once

#include "store/runs/runs.h"

/* It is valid while it is being shown. */
struct run_summary {
    const char *id;
    bool is_live;
    const char *failure; /* why its log cannot be read; NULL if it can */
    const json_t *start; /* these records of its log, or NULL */
    const json_t *exit;
};

/* Shows `each` the runs of the setup's projects, or with `all` every run, newest first. A -errno from it ends that. */
int index_list_runs(const struct setup *setup, bool all, int (*each)(const struct run_summary *run, void *context),
                    void *context);
