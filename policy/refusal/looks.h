/*
 * Tells from a command's words that it looks for who holds a port or a descriptor. The kernel refuses that for the
 * processes of other runs, with no call that stile sees. Also tells whom a kill by name is meant for.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* A run's looks so far. It starts zeroed, may lie in shared memory, and takes no lock. */
struct looks {
    atomic_bool at_any;        /* there was a look */
    atomic_bool at_every_port; /* one named no port */
    atomic_int numbers[32];    /* the latest ports and process ids that were named */
    atomic_size_t count;
};

/* Notes what the program of this name looks for, if anything. `argv` is not empty. */
void looks_note(struct looks *looks, const char *name, char *const *argv);

/* Whether a `pkill` or a `killall` names the process that has these words. False for any other `argv`. */
bool kill_aims_at(char *const *argv, char *const *words);

/* Whether a port or a process id was named. */
bool looks_name(const struct looks *looks, int number);
