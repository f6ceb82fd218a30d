/*
 * A project's history as steps: which run `stile undo`, `stile redo` and `stile diff` mean. An undo is a run too, and
 * a redo is the undo of one.
 */
#pragma once

#include "store/runs/undo_operations.h"
#include "store/undo/past_run.h"

/* Opens and reads that run. For one that was undone and redone, that is the redo. */
int step_find(const struct step_request *request, struct past_run *past, struct error *error);

/* The latest run before `id` that a bare undo would take. False if there is none. */
bool step_find_earlier(const struct setup *setup, const char *id, char ret[RUN_ID_SIZE]);

/* The command behind a run, which for an undo or a redo is the one that it took back or brought back. */
struct step_origin {
    char id[RUN_ID_SIZE];
    struct buf command; /* as a shell line, shortened */
    bool is_undo;       /* the run itself took that command back */
};

#define auto_step_origin CLEANUP(step_origin_free) struct step_origin

void step_origin_find(const struct past_run *past, const struct world *world, struct step_origin *origin);
void step_origin_free(struct step_origin *origin);

/* Why some of what the run changed may be missing from its journal, as a clause; or NULL. */
const char *past_run_why_unrecorded(const struct past_run *past);

/* For the step that step_find() gives. */
int find_changed_paths(const struct step_request *request, struct changed_paths *changed, struct error *error);
