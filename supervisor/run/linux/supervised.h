/* The front's side of an attempt: it forks the supervisor, and stands in for the command until that has ended. */
#pragma once

#include "supervisor/state/attempt.h"

/* The `run_attempt` of supervisor/run/runner.h. */
int run_supervised(const struct attempt *attempt, struct attempt_result *result, struct error *error);
