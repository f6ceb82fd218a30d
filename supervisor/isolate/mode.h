/* Checks the settings of --mode quarantine and container, in the front. */
#pragma once

#include "supervisor/state/attempt.h"

/* The last step of loading: checks the settings of a mode, and switches off what could lead out of it. */
int mode_settle(struct setup *setup, bool wants_outside, struct error *error);
