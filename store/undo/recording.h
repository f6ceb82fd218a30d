/* One change on its way into the journal, as recorder.c shares it with record_in_place.c and record_names.c. */
#pragma once

#include "store/undo/recorder.h"

/* The result of a first pass that has listed files in `copies`. Once those are made, there is a second pass. */
#define RECORDING_NEEDS_COPIES 1

struct wanted_copy {
    int pinned; /* borrowed; -1 for a file that is found by its path */
    char *path;
    struct file_state state;
    int result; /* of keep_by_copy() */
};

struct recording {
    struct recorder *recorder;
    const struct change *change;
    bool may_lose;
    int loss; /* why the first file that the change destroys could not be kept */

    struct wanted_copy *copies;
    size_t copy_count;
    bool is_second_pass;

    struct known_file outcome; /* for a change in place: what will be known of its file once it is made */
};

void recording_free(struct recording *recording);

/* Between the two passes, without the journal's lock, as it may take long. */
void recording_make_copies(struct recording *recording);

/* The rest needs that lock. */

/* Brings what the recorder knows up to date with a change that has succeeded. `made` is its new file, or NULL. */
void recording_learn_outcome(const struct recording *recording, const struct stat *made);

/* Each adds the change's records to the journal's batch, and may set `loss`. Returns 0 or RECORDING_NEEDS_COPIES. */
int record_in_place(struct recording *recording);
int record_names(struct recording *recording);

/* Lists a file to be copied. False without memory. */
bool recording_want_copy(struct recording *recording, int pinned, const char *path, const struct file_state *state);

/* Sets `loss` to the first cause, unless the change may lose contents. */
void recording_lose(struct recording *recording, int cause);

/* Whether a change that has no record would destroy contents that undo is for. */
bool recorder_would_lose(const struct recorder *recorder, const struct change *change);

/* Whether a record for this file gets OTHER_UNKNOWN. */
bool recorder_has_not_seen(const struct recorder *recorder, const struct stat *st);

/* Before a record for a file: adds RECORD_FOREIGN if no note in the journal would show the need. */
void recorder_check_unnoted(struct recorder *recorder, const struct stat *st, const char *path);

struct kept_store recorder_kept_store(struct recorder *recorder);
