/* The supervisor's process: it starts the sandbox, reaps the tree, and stays for as long as any of it lives. */
#pragma once

#include "supervisor/isolate/namespaces.h"
#include "supervisor/limits/cgroup.h"
#include "supervisor/state/attempt.h"

/* In the child that fork_supervisor() has made; `link` leads to the front. */
_Noreturn void supervise(const struct attempt *attempt, int link, const struct front_pipe *front_pipe,
                         const struct cgroup *cgroup);
