/* Puts files back as they were before a run. */
#pragma once

#include "store/undo/editor.h"
#include "store/undo/past_run.h"
#include "store/undo/path_messages.h"

struct restoration {
    size_t restored, removed;
    struct path_messages unkept;   /* their old contents are not in the store */
    struct path_messages failures; /* the detail gives the cause, and where the old contents are */
    struct path_messages written;  /* put back with what was written to them since they were deleted */
    bool is_inexact;               /* one of those has lost some of its old contents */
};

void restoration_free(struct restoration *result);

struct restore_request {
    struct past_run *past;
    struct recorder *recorder;
    const struct number_map *writers;
    const char *kept_path; /* for messages */
    bool force;            /* what is in the way goes too */
};

/* Overwrites the run's files whatever they hold, so look for conflicts first. Goes on after a failure. */
void undo_restore(const struct restore_request *request, struct restoration *result);

/* Removes from the store what is back in its place, and only that. Returns whether anything is left there. */
bool drop_restored_contents(const struct past_run *past);
