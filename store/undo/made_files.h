/* Knows which files a run has made. Safe from many threads. */
#pragma once

#include "base/inode_set.h"
#include "policy/change.h"

struct made_files {
    struct inode_set inodes;
    struct timespec since;
};

void made_files_init(struct made_files *made);

/* Follows a change that has succeeded. `st` is the new file of a CHANGE_MAKE, or NULL. */
void made_files_note(struct made_files *made, const struct change *change, const struct stat *st);

/* Whether the run is known to have made the file. */
bool made_files_has(struct made_files *made, const struct stat *st);

/* The same, but once there are too many to remember it goes by the birth time of `name` in `folder`. */
bool made_files_likely_has(struct made_files *made, int folder, const char *name, const struct stat *st);
