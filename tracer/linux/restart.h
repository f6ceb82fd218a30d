/*
 * A signal that a process ignores still wakes it while it is traced. The kernel restarts most calls by itself, but it
 * fails some waits with EINTR and cuts a blocked transfer short. This makes the thread go on with those.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/number_map.h"

/* For the tracer thread alone. */
struct restarts {
    struct number_map threads; /* from an id to its struct woken_thread */
    bool can_have_call_stops;  /* the back end heeds restart_needs_call_stops() */
};

/* Sees each wait status before the back end does. True if it has resumed the thread, and nothing is left to do. */
bool restart_take_status(struct restarts *restarts, pid_t tid, int status);

/*
 * Whether the thread is to be resumed with PTRACE_SYSCALL. Where a call loses its first argument, it can be made to go
 * on only if its start was seen. That is slow, so it is kept to a thread with children whose SIGCHLD would wake it.
 */
bool restart_needs_call_stops(const struct restarts *restarts, pid_t tid);

/* For a thread that is no longer traced. */
void restart_forget(struct restarts *restarts, pid_t tid);
