/*
 * A project's history as steps: which run `stile undo`, `stile redo` and `stile diff` mean. An undo is a run too, and
 * a redo is the undo of one.
 */
#pragma once

#include "store/runs/undo_operations.h"
#include "store/undo/step_origin.h"

/* Opens and reads that run. For one that was undone and redone, that is the redo. For a range or for paths, it is a
 * set. */
int step_find(const struct step_request *request, struct past_run *past, struct error *error);

/* The latest run before `id` that a bare undo would take. False if there is none. */
bool step_find_earlier(const struct step_request *request, const char *id, char ret[RUN_ID_SIZE]);

/* For the step that step_find() gives. */
int find_changed_paths(const struct step_request *request, struct changed_paths *changed, struct error *error);

/* Without its log, an open run is known by its journal. Without either it may be anybody's. */
enum belonging belonging_without_log(const struct past_run *past, const struct setup *setup);
