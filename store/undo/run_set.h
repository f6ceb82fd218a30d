/*
 * Several runs, or some paths of them, taken as one. Their journals are read into one change tree in the order in which
 * the changes were made, so that the tree has the net change, and what anybody else did in between is a foreign change.
 */
#pragma once

#include "store/runs/range.h"
#include "store/undo/journal_reader.h"
#include "store/undo/marks.h"

/* A run whose journal is a part of the set. */
struct set_member {
    char id[RUN_ID_SIZE];
    struct journal_info info;
    struct undo_marks marks;
    bool is_live;
    struct journal_spans chosen; /* with paths: its records about those */
};

struct run_set {
    struct set_member *members; /* oldest first */
    size_t count;
    const struct strv *paths; /* absolute; NULL for all */
    struct strv projects;     /* where they are now */
    bool was_pruned;          /* some of what they kept */

    /* These are for a range only. */
    bool is_range;
    struct range range;
    struct strv live; /* the names of its runs that have processes */
    struct strv gaps; /* a sentence for each run of which stile lacks some changes */
};

void run_set_free(struct run_set **set);

#define auto_run_set CLEANUP(run_set_free) struct run_set

struct past_run;

/* Adds the open run, whose outline has been read, and takes that and its marks from it. */
int run_set_add(struct run_set *set, struct past_run *past);

/*
 * Gives `past` the set and its change tree, in place of those of its own run. Kept files are then named from the folder
 * of runs.
 */
int run_set_read(struct run_set **set, const struct world *world, struct past_run *past, struct error *error);

/* Whether an undo of the set takes back any of the member; and for how many that holds. */
bool run_set_undoes(const struct run_set *set, const struct set_member *member);
size_t run_set_count_undone(const struct run_set *set);

/* Notes in each run that `by` has undone it, or its part. */
int run_set_mark_undone(const struct run_set *set, const struct world *world, const char *by);
