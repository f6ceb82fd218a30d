/* Ends live runs. Each supervisor ends its own tree and seals its records; whoever stops it only asks, and waits. */
#pragma once

#include "supervisor/live/linux/live_runs.h"
#include "supervisor/state/run.h"

/* Between SIGTERM and SIGKILL. */
#define STOP_GRACE_SECONDS 3

/*
 * Stops the runs that are chosen, all at once, and waits for their end. Sets `has_ended` in each. Of the asking run it
 * ends only the `processes`, so leave in there only what is to go. `port` is for the log; 0 if none was named.
 */
void live_stop(const struct live_scope *scope, struct live_runs *runs, int port);

/* In a process of the run that is being stopped: writes that to the log, once. */
void live_note_stop(const struct run *run);
