/*
 * The past runs that a call means, and whether the model may see or undo them.
 *
 * Another process does the work, a moment after the check. So whatever could come to mean other runs by then, such as
 * "the latest", "last", "30m" or the start of a name, is first replaced by what it means now.
 */
#pragma once

#include "store/runs/undo_operations.h"

/* Each text is owned, and may be NULL. With neither a run nor a range, it means the latest run. */
struct selection {
    char *run;
    char *task, *turn, *since;
    bool is_own_task;  /* so `task` is a whole name */
    struct strv paths; /* as the model wrote them */
};

#define auto_selection CLEANUP(selection_free) struct selection

void selection_free(struct selection *selection);

static inline bool selection_is_range(const struct selection *selection)
{
    return selection->task || selection->turn || selection->since;
}

/* The run must be one of the setup's projects. */
int selection_admit_log(struct selection *selection, const struct setup *setup, struct error *error);

/* So must each of a range with a task. Without one the range may be empty, and the command needs --here. */
int selection_admit_logs(struct selection *selection, const struct setup *setup, struct error *error);

/* The same for STEP_SHOW or STEP_UNDO. The setup's policy must also let all that they changed be read, or written. */
int selection_admit_changes(struct selection *selection, const struct setup *setup, enum step_kind kind,
                            struct error *error);
