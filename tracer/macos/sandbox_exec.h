/* Starts a process through sandbox-exec, under the profile of a policy. See tracer/backend.h. */
#pragma once

#include "tracer/launch.h"

int sandbox_exec_start(const struct launch *launch, struct sandbox *sandbox, struct error *error);
int sandbox_exec_finish(const struct launch *launch, struct sandbox *sandbox, const int *wait_status,
                        struct error *error);
