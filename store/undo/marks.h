/*
 * What undos of a set (see run_set.h) have taken back of one run. Each leaves a line in the run's UNDONE_IN_SETS_FILE,
 * with `version`, `by`, and for a part of the run `spans`. A line counts only while that undo is not undone itself, so
 * a redo has nothing to erase.
 */
#pragma once

#include "store/runs/runs.h"

/* Of a journal's bytes. */
struct journal_span {
    off_t from, to;
};

struct journal_spans {
    struct journal_span *items;
    size_t count;
};

/* Joins it to the last one if the two meet. */
int journal_spans_add(struct journal_spans *spans, struct journal_span span);

struct undo_marks {
    char undone_by[RUN_ID_SIZE]; /* the undo that has taken all of it back, or "" */
    char redone_by[RUN_ID_SIZE]; /* the latest run that has brought all of it back, or "" */
    char latest[RUN_ID_SIZE];    /* the latest undo that has taken any of it back, be it redone or not */
    struct journal_spans undone; /* the records that are taken back, in order */
    struct strv heirs;           /* runs that may have kept files which this one has given up */
    bool has_void_link;          /* the undo that its UNDONE_LINK names was taken back as part of a set */
};

void undo_marks_free(struct undo_marks *marks);

/* `marks` starts zeroed. The lines of the undos in `ignored`, which is optional, do not count. */
int undo_marks_read(const struct world *world, int folder, const struct strv *ignored, struct undo_marks *marks);

/* With no `spans`, for all of the run. */
int undo_marks_add(int folder, const char *by, const struct journal_spans *spans);

/* Reads a run's UNDONE_LINK. `ret_up_to` is 0 unless the run had processes then. False if there is none. */
bool read_undone_link(int folder, char by[RUN_ID_SIZE], off_t *ret_up_to);
