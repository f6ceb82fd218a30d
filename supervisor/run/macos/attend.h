/* Stands in for a command that is this process's own child: passes on signals, stops along, and keeps the time-out. */
#pragma once

#include "supervisor/run/run.h"

/* Waits for the command, and notes in `run` how it ended. All signals must be blocked. */
int attend(struct run *run, pid_t command, struct error *error);
