/* Turns each change into records of the journal, and first keeps what the change would destroy. Thread-safe. */
#pragma once

#include "store/undo/made.h"
#include "supervisor/setup/setup.h"
#include "store/undo/notes.h"

struct recorder {
    const struct setup *setup; /* NULL for that of an undo, which covers every place and has no size limit */
    struct made *made;         /* NULL likewise */
    bool off;                  /* by --no-undo */
    atomic_bool marked;        /* the run is marked as one that made a change without a record */
    struct journal journal;
    struct known_files known;
    struct notes notes;
    enum record_type move_record; /* RECORD_MOVED, except while an undo moves to or from a place that is not covered */

    /* The change that holds the journal's lock. */
    _Atomic(const struct change *) pending;
    struct known_file outcome; /* what will be known of its file once it is made */
};

/* `run` is the run's folder, or -errno. Nothing is written until the first change. */
void recorder_init(struct recorder *recorder, const struct setup *setup, struct made *made, int run,
                   const struct strv *projects, struct journal_shared *shared);
void recorder_free(struct recorder *recorder);

/* Whether the place is one that undo is for, be it switched on or not. */
bool recorder_covers(const struct recorder *recorder, const struct place *place);

/* Whether a change would be recorded now. */
bool recorder_works(const struct recorder *recorder);

/*
 * Call before each change. Unless it `may_lose` them, it fails, with a result of keep.h and nothing recorded, for a
 * change that would destroy contents that cannot be kept. After a success, recorder_done() must follow.
 */
int recorder_before(struct recorder *recorder, const struct change *change, bool may_lose);

/* `made` is the new file of a CHANGE_MAKE that has succeeded, or NULL. */
void recorder_done(struct recorder *recorder, const struct change *change, int result, const struct stat *made);

/* Whether the run has moved this file. */
bool recorder_has_moved(struct recorder *recorder, const struct stat *st);

/* The file or folder whose contents a change puts at stake. */
const struct place *change_victim(const struct change *change);

/* The rest is between recorder.c and its two parts. */

/* Whether a record for this file gets OTHER_UNKNOWN. With the lock. */
bool recorder_has_not_seen(const struct recorder *recorder, const struct stat *st);

/* With the lock, before a record for a file: adds RECORD_FOREIGN if no note in the journal would show the need. */
void recorder_check_unnoted(struct recorder *recorder, const struct stat *st, const char *path);

struct keeper recorder_keeper(struct recorder *recorder);

/* Each takes the lock, and keeps it for recorder_done() if there is a record to commit. */
int record_in_place(struct recorder *recorder, const struct change *change, bool may_lose);
int record_names(struct recorder *recorder, const struct change *change, bool may_lose);

/* For a change that has no record because the journal has broken off, or for its path. Returns as recorder_before(). */
int record_nothing(const struct recorder *recorder, const struct change *change, bool may_lose, int cause);
