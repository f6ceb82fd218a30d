/*
 * Makes the front stand in for the command in matters of signals.
 *
 * The command shares the front's process group, so a signal for the group must not be passed on a second time. The
 * kernel does not say whom a signal was addressed to. A witness does: an idle process in the group, which gets only
 * those that were for the group. It is forked once a run has lasted a moment, so short runs do not pay for it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct relay {
    int signals; /* readable when relay_take() has one */
    int witness_link;
    pid_t witness;
    int64_t witness_due;
};

/* All signals must be blocked. */
int relay_open(struct relay *relay);
void relay_close(struct relay *relay);

/* Call before each poll(), which may last for as long as this returns. */
int relay_start_witness_if_due(struct relay *relay);

/* The next signal to pass on, or 0, and whether the whole group got it. */
int relay_take(struct relay *relay, pid_t supervisor, bool *ret_for_group);

/* Stops the front by `signal`, as the command is stopped, and returns once it is continued. */
void relay_stop(int signal, pid_t command);
