/* Stands in for a command that is this process's own child: passes on signals, stops along, and keeps the time-out. */
#pragma once

#include "base/os/tree.h"

/* Returns 0 with the status from waitpid(), or -ETIMEDOUT once it has ended `tree`. All signals must be blocked. */
int await_command(pid_t command, struct process_tree *tree, double timeout, int *ret_wait_status);
