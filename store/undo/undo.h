/* An undo or a redo from start to end: undo_prepare(), then undo_carry_out() and undo_finish() unless it is a preview.
 */
#pragma once

#include "store/runs/run_record.h"
#include "store/undo/conflicts.h"
#include "store/undo/restore.h"
#include "store/undo/steps.h"

#define STATUS_NOT_UNDONE 1

/* Why an undo does not go ahead unless it is forced. */
enum undo_obstacle {
    UNDO_IS_FREE,
    UNDO_RUN_IS_LIVE,
    UNDO_RANGE_HAS_GAPS,
    UNDO_JOURNAL_IS_CUT,
    UNDO_JOURNAL_BROKE_OFF,
    UNDO_LACKS_MEMORY,
    UNDO_HAS_CONFLICTS,
    UNDO_LACKS_CONTENTS, /* of a range, which is undone whole or not at all */
};

struct undo {
    /* From undo_prepare(). */
    const struct setup *setup;
    struct step_request request;
    struct run_index index;
    bool force;
    struct past_run past;
    struct step_origin origin;
    char *kept_path; /* the past run's KEPT_FOLDER or, for a set, the folder of runs */
    enum undo_obstacle obstacle;
    struct conflicts conflicts;
    bool knows_conflicts;
    struct path_messages unkept; /* for UNDO_LACKS_CONTENTS */
    struct number_map writers;
    int runs; /* locked, which keeps a pruning away */

    /* From undo_carry_out(). An undo is a run of its own, which keeps what it overwrites. */
    struct restoration restoration;
    bool is_whole;
    int mark_failure; /* why the past run could not be marked as undone */
    struct run_record record;
    struct log_shared log;
    struct journal_shared journal;
};

#define auto_undo(name) \
    CLEANUP(undo_free) struct undo name = { .index.runs = -1, .past = NO_PAST_RUN, .runs = -1, .record = NO_RUN_RECORD }

void undo_free(struct undo *undo);

/*
 * Finds the run, locks it, and looks for obstacles. It changes nothing. STEP_REFUSED if there is no run to take.
 * It opens an index of its own, once no other undo can get in its way.
 */
int undo_prepare(struct undo *undo, const struct step_request *request, bool force, struct error *error);

/* undo_prepare() stops at the first obstacle. This finds the conflicts behind that, which force overwrites too. */
int undo_find_conflicts(struct undo *undo);

/* For one with no obstacle. Fails only if nothing was changed. */
int undo_carry_out(struct undo *undo, struct error *error);

/* Closes `past`, and ends the undo's own journal and log. */
void undo_finish(struct undo *undo);

/* Whether an undo that was carried out has fallen short, and is one that may not. */
bool undo_must_roll_back(const struct undo *undo);

/* Reverses a finished undo. Fails if anything of it still stands. */
int undo_roll_back(struct undo *undo, struct error *error);

static inline bool undo_is_of_range(const struct undo *undo)
{
    return range_is_given(&undo->request.range);
}

/* Whether the past run has changed things that its journal lacks. */
bool undo_has_gaps(const struct undo *undo);
