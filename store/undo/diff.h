/* What is known of each difference that a run made: how the file is now, and the two sides of its contents. */
#pragma once

#include <limits.h>

#include "store/undo/later_runs.h"
#include "store/undo/listing.h"
#include "store/undo/past_run.h"

struct difference_details {
    mode_t old_mode, new_mode; /* 0 where there is no file */
    const char *old_target;    /* of a symbolic link, or NULL */
    char new_target[PATH_MAX]; /* likewise, or "" */
    bool has_changed_again;    /* since the run */
    const char *new_kept;      /* the version that the run left, if that is in the store; else NULL */
    int runs;                  /* the folder from which that is named; borrowed */
};

void difference_inspect(struct past_run *past, const struct difference *difference, struct difference_details *ret);

/* Has the new side be the file as the run or the range left it, where that is known. */
void difference_look_back(struct later_runs *later, const struct past_run *past, const struct difference *difference,
                          struct difference_details *details);

/* Whether a file has its old contents, mode and owner again, so that only its time differs. */
bool difference_is_void(struct past_run *past, const struct difference *difference,
                        const struct difference_details *details);

enum contents_state {
    CONTENTS_NONE,       /* there are none to compare */
    CONTENTS_ONLY_GROWN, /* the first `old_size` bytes of the file are the old ones */
    CONTENTS_NOT_KEPT,   /* see past_run_why_not_kept() */
    CONTENTS_COMPARABLE, /* unless there is a `failure` */
};

struct difference_contents {
    enum contents_state state;
    int old, new; /* open for reading; -1 for a side that has none */
    int failure;
    uint64_t old_size;
    bool old_has_grown;   /* only the first `old_size` bytes of the old side were there before the run */
    bool old_was_written; /* since it was deleted */
};

#define auto_difference_contents CLEANUP(difference_contents_free) struct difference_contents

void difference_open_contents(struct past_run *past, const struct difference *difference,
                              const struct difference_details *details, struct difference_contents *ret);
void difference_contents_free(struct difference_contents *contents);
