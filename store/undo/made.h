/* Knows which files a run has made, in bounded memory. Safe from many threads. */
#pragma once

#include "base/number_map.h"
#include "tracer/events.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

struct made {
    pthread_mutex_t lock;
    struct number_map inodes;
    atomic_bool overflowed;
    struct timespec since;
};

void made_init(struct made *made);

/* Follows a change that has succeeded. `st` is what stat_made() gave. */
void made_note(struct made *made, const struct change *change, const struct stat *st);

/* For a CHANGE_MAKE that has succeeded with `result`: `room`, filled in for the new file. Else NULL. */
const struct stat *stat_made(const struct change *change, int result, struct stat *room);

/* Whether the run is known to have made the file. */
bool made_has(struct made *made, const struct stat *st);

/* The same, but once there are too many to remember it goes by the birth time of `name` in `folder`. */
bool made_likely(struct made *made, int folder, const char *name, const struct stat *st);
