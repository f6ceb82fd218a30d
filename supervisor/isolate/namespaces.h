/* Forks the supervisor into the namespaces of an isolated mode, and bridges what a PID namespace cuts. */
#pragma once

#include "supervisor/state/run.h"

/* A pipe through which a supervisor in a PID namespace signals the front, which has no number there. */
struct front_pipe {
    int ends[2];
};

/*
 * Like fork(), for a subreaper. The child is in the mode's namespaces and file tree, with a policy to fit. If either
 * cannot be had, the launch's report says why, and the result is -1 or a child that must leave at once.
 */
pid_t fork_supervisor(const struct run *run, struct front_pipe *pipe);

/* Sends SIGCONT that way. */
void continue_front_by_pipe(const struct front_pipe *pipe);

/* The command's process as the front numbers it, or 0. */
pid_t command_on_host(const struct run *run);
