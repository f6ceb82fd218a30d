/*
 * Appends to a run's undo journal. The records of one change are written before it is made, and taken back if it fails.
 * Changes are made one at a time, so that the journal has them in their true order and with their true paths.
 */
#pragma once

#include <pthread.h>

#include "base/strv.h"
#include "store/undo/keep.h"

/* In memory that the front and each supervisor of the run see. */
struct journal_shared {
    pthread_mutex_t lock;
    off_t size;             /* of the records whose changes are done */
    int64_t time;           /* in the latest RECORD_TIME */
    atomic_int failure;     /* the -errno that ended the journal */
    atomic_int supervisors; /* that may still write; a retry can leave several */
    atomic_int unnoted;     /* how many of them have changes whose outcome is not noted */
    bool needs_review;      /* sealing has files to note, or kept ones to compare or drop */
    struct keep_totals totals;
    atomic_int unasked_failure; /* why a file that was opened for reading and writing could not be kept */
    _Atomic uint64_t unasked_losses;
};

struct journal {
    int run; /* the run's folder */
    const struct strv *projects;
    struct journal_shared *shared;
    atomic_int fd; /* -1 until the first change */
    int kept;      /* KEPT_FOLDER */

    bool is_locked; /* by a thread of this process */

    /* The change that is being written. */
    struct buf batch;
    size_t last_record; /* in `batch` */
    off_t written;      /* of what has left `batch` for the file */
    int batch_failure;
};

/* `shared` has its lock ready. Nothing is written until the first change. */
void journal_init(struct journal *journal, int run, const struct strv *projects, struct journal_shared *shared);
void journal_free(struct journal *journal);

/* Takes the lock, and starts the journal if need be. Fails, without the lock, if the journal has broken off. */
int journal_lock(struct journal *journal);
void journal_unlock(struct journal *journal);

/* The rest needs the lock. */

/* Adds a record to the change. `state` and `other` are optional. */
void journal_add(struct journal *journal, enum record_type type, const struct file_state *state, const char *path,
                 const char *other);

/* Writes the change out. A journal with a gap would mislead, so a failure ends it. */
int journal_write(struct journal *journal);

/* Makes what was written count, or takes it back. */
void journal_commit(struct journal *journal);
void journal_roll_back(struct journal *journal);

/* Writes and commits records that follow a change. False if they do not fit, which does not end the journal. */
bool journal_commit_notes(struct journal *journal);
