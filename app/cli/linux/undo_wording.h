/* What stile undo and stile redo say. */
#pragma once

#include "store/undo/conflicts.h"
#include "store/undo/restore.h"
#include "store/undo/steps.h"

struct undoing {
    const struct setup *setup;
    struct past_run *past;
    struct step_origin origin;
    char *kept_path; /* the past run's KEPT_FOLDER */
};

#define auto_undoing CLEANUP(undoing_free) struct undoing

void undoing_free(struct undoing *undoing);

/* Both end in saying that nothing was done. */
void say_what_stands_in_the_way(const struct undoing *undoing, const char *obstacle);
void say_conflicts(const struct undoing *undoing, const struct conflicts *conflicts);

/* Both return whether the undo is, or would be, whole. `run` is the undo's own; NULL if it cannot be reversed. */
bool say_outcome(const struct undoing *undoing, const struct restoration *result, const char *run);
bool say_preview(const struct undoing *undoing);
