/* stile log list: a line for each stored run of a range, newest first. */
#pragma once

#include "store/runs/range.h"

struct list_request {
    struct run_index *index;
    const struct range *range;
    const struct strv *paths; /* only the runs that changed one of these, unless there are none */
    bool json, all;
};

int list_stored_runs(const struct list_request *request, struct error *error);
