/* What a stored run has changed, and whether that still stands. Each system defines this: on Linux, store/undo does. */
#pragma once

#include "policy/settings/setup.h"

struct run_changes {
    /*
     * Given by the caller, as a list of them all could be large. It gets each path as it was before the run and as the
     * run left it, some more than once. `is_moved` goes for all that is in it. A result other than 0 ends the reading.
     */
    int (*take_path)(void *context, const char *path, bool is_moved);
    void *context;

    size_t count;    /* of changed files, without bookkeeping */
    bool has_paths;  /* if only of bookkeeping */
    bool is_unknown; /* its journal is damaged or incomplete, so there may be more */
    bool has_failed; /* it could not be read, perhaps only this time */
    bool is_sealed;  /* until then, the changes depend on what the files hold now */
};

/* The paths are those of its time, even if its project has been renamed. 0, -ENOMEM, or what take_path() gave. */
int run_changes_read(const struct world *world, const char *id, struct run_changes *changes);

enum run_standing { RUN_STANDS, RUN_PARTLY_UNDONE, RUN_UNDONE };

enum run_standing run_standing_read(const struct world *world, const char *id);
