/* What the front says of `stile ps` and `stile stop` when its command has ended. */
#pragma once

#include "supervisor/state/attempt.h"

/* Points to the two if the command looked in vain for what another live run has, or was kept from killing it. */
void live_point_to_other_runs(const struct attempt *attempt);

/* For a run that a signal has ended: if that came from a stop, says so and sees that the log does. */
void live_tell_if_stopped(const struct run *run);
