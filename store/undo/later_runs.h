/* Finds a file as a run or a range left it, where a later run has changed it again and so has kept that version. */
#pragma once

#include "base/number_map.h"
#include "store/undo/past_run.h"

/* It starts with `index`. The later runs are read when the first file is asked for. */
struct later_runs {
    struct run_index *index;
    bool is_read;
    struct number_map places; /* from a path with a fingerprint to its place in `kept`, plus one */
    struct strv kept;         /* as kept_name_in() gives them */
};

void later_runs_free(struct later_runs *later);

/* For a regular file that `past` left at `path`. Its name in the folder of runs, or NULL. */
const char *later_runs_find(struct later_runs *later, const struct past_run *past, const struct node *node,
                            const char *path);
