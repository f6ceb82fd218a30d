/* What the front does for --mode quarantine and container: it checks the settings, and holds the run's session. */
#pragma once

#include "supervisor/state/attempt.h"

/* The last step of loading: checks the settings of a mode, and switches off what could lead out of it. */
int mode_settle(struct setup *setup, bool wants_outside, struct error *error);

/* For an isolated mode: opens the run's session, and waits for its turn. A signal or a time-out then sets `result`. */
int mode_enter_session(const struct run *run, struct run_result *result, struct error *error);

/* Removes a session that has no name of the user's and holds no change, or says where the changes are; closes it. */
void mode_leave_session(const struct run *run, bool has_background_jobs);
