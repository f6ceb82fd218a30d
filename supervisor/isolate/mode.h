/* What the front does for --mode quarantine and container: it checks the settings, and holds the run's session. */
#pragma once

#include "store/sessions/session.h"
#include "supervisor/setup/setup.h"

struct run;

/* Checks the settings of a mode, and switches off what could lead out of it. */
int mode_settle(struct setup *setup, const struct arguments *arguments, struct error *error);

/* Opens the run's session, and waits for its turn in it. A signal or a time-out in the wait ends the run. */
int mode_begin(struct run *run, struct error *error);

/* Removes a session that has no name of the user's and holds no change; says where the changes are if it does. */
void mode_end(struct run *run);
