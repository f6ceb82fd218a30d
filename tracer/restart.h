/*
 * A signal that a process ignores still wakes it while it is traced. The kernel then restarts most waits by itself,
 * but fails a few with EINTR. This restarts those.
 */
#pragma once

#include "base/number_map.h"
#include "tracer/tracee.h"

/* For the tracer thread alone. */
struct woken_waits {
    struct number_map restarts; /* from a thread and its call, to the times of the first and the latest restart */
};

/* At the stop for `signal`, which has ended `call` with EINTR. If the signal has a handler, the EINTR stays. */
void restart_woken_wait(struct woken_waits *waits, pid_t tid, const struct raw_call *call, int signal);
