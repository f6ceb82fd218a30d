/* What a stored run has changed, and whether that still stands. Each system defines this: on Linux, store/undo does. */
#pragma once

#include "policy/settings/setup.h"

struct run_changes {
    struct strv paths; /* as they were before the run, and as it left them */
    struct strv moved; /* those of them that it moved, with all that is in them */
    size_t count;      /* of changed files, without bookkeeping */
    bool is_unknown;   /* its journal is damaged or incomplete, so there may be more */
};

#define auto_run_changes CLEANUP(run_changes_free) struct run_changes

static inline void run_changes_free(struct run_changes *changes)
{
    strv_free(&changes->paths);
    strv_free(&changes->moved);
}

/* The paths are those of its time, even if its project has been renamed. Fails only without memory. */
int run_changes_read(const struct world *world, const char *id, struct run_changes *changes);

enum run_standing { RUN_STANDS, RUN_PARTLY_UNDONE, RUN_UNDONE };

enum run_standing run_standing_read(const struct world *world, const char *id);
