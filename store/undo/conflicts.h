/* Holds a past run against the disk as it is now, to find what an undo would destroy that is not the run's. */
#pragma once

#include "store/undo/past_run.h"
#include "store/undo/path_messages.h"
#include "store/undo/writers.h"

struct conflicts {
    struct path_messages changed; /* since the run */
    struct path_messages in_use;  /* the detail names the process */
};

void conflicts_free(struct conflicts *conflicts);

/* Lets stay what is back as it was, or is gone already, as after an undo that did not get to its end. */
void conflicts_pass_over_restored(struct past_run *past);

int find_conflicts(struct past_run *past, const struct number_map *writers, struct conflicts *conflicts);
