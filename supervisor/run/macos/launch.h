/* Starts a process through sandbox-exec, under the profile of a run's policy, and waits for it. */
#pragma once

#include "supervisor/run/run.h"

/* `entry` and `words` are the call of entry.h, less its descriptor. Fails if the sandbox never held the process. */
int launch_confined(struct run *run, const char *entry, char *const *words, struct error *error);

/* The same for the command with no sandbox. */
int launch_outside(struct run *run, struct error *error);
