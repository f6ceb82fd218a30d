/* A run's hold on its session, which the front takes before the command starts and lets go when it has ended. */
#pragma once

#include "supervisor/state/attempt.h"

/* Opens the session, and joins its live runs. If it has to wait, a signal or a time-out may set `result`. */
int session_hold_take(const struct run *run, struct run_result *result, struct error *error);

/*
 * Closes the session. One that has no name of the user's is removed if it holds no change when the run's last job has
 * ended; else this says where the changes are.
 */
void session_hold_release(const struct run *run, bool has_background_jobs);
