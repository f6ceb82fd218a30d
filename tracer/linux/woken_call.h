/* The calls that a signal ends early and that the kernel does not restart, and what is left of such a call. */
#pragma once

#include "tracer/linux/abi/tracee.h"

#define NO_TIME_LIMIT (-1)

struct time_limit {
    int milliseconds;
    long result; /* of the call, once they have passed */
};

/* Whether it is one of them, by its registers alone. */
bool may_have_been_woken(const struct raw_call *call);

struct time_limit time_limit_of(pid_t tid, const struct raw_call *call);

/*
 * For a transfer whose `result` counts the bytes so far: a call that moves the next of them, up to the end of one
 * buffer. Its own `result` is their number. False if nothing is left, or if the call was free to end early.
 */
bool next_part_of(pid_t tid, const struct raw_call *call, struct raw_call *ret);
