/* Forks the supervisor into the namespaces of an isolated mode, and bridges what a PID namespace cuts. */
#pragma once

#include <sys/types.h>

struct run;

/*
 * Like fork(), for a subreaper. The child is in the mode's namespaces and file tree, with a policy to fit. If either
 * cannot be had, the run's board says why, and the result is -1 or a child that must leave at once.
 */
pid_t fork_supervisor(struct run *run);

/* Sends SIGCONT to the front from a PID namespace, where it has no number. */
void ring_front(const struct run *run);

/* The command's process as the front numbers it, or 0. */
pid_t command_on_host(const struct run *run);
