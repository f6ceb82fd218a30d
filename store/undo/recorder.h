/* Turns each change into records of the journal, and first keeps what the change would destroy. Thread-safe. */
#pragma once

#include "policy/settings/setup.h"
#include "store/undo/made_files.h"
#include "store/undo/notes.h"

struct recorder {
    const struct setup *setup; /* NULL for that of an undo, which covers every place and has no size limit */
    struct made_files *made;   /* NULL likewise */
    bool off;                  /* by --no-undo */
    atomic_bool marked;        /* the run is marked as one that made a change without a record */
    struct journal journal;
    struct known_files known;
    struct notes notes;
    enum record_type move_record; /* RECORD_MOVED, except while an undo moves to or from a place that is not covered */
};

/* `run` is the run's folder, or -errno. Nothing is written until the first change. */
void recorder_init(struct recorder *recorder, const struct setup *setup, struct made_files *made, int run,
                   const struct strv *projects, struct journal_shared *shared);
void recorder_free(struct recorder *recorder);

/* Whether the place is one that undo is for, be it switched on or not. */
bool recorder_covers(const struct recorder *recorder, const struct place *place);

/* Whether a change would be recorded now. */
bool recorder_works(const struct recorder *recorder);

/* Whether the run has moved this file. */
bool recorder_has_moved(struct recorder *recorder, const struct stat *st);

/*
 * Records a change and has `maker` make it, under one hold of the journal's lock. Copies are made before that, without
 * the lock. Returns 0 with the maker's result in `ret_result`.
 *
 * Unless it `may_lose` them, a change that would destroy contents that cannot be kept is neither recorded nor made, and
 * the result is a failure of keep.h.
 */
int recorder_apply(struct recorder *recorder, const struct change *change, bool may_lose, struct change_maker maker,
                   int *ret_result);
