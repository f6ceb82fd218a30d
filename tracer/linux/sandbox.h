/* Starts a process under the floor and the filter, with the broker serving it. */
#pragma once

#include "tracer/launch.h"

/* The `start` of tracer/backend.h. Until its exec, the child shares the caller's table of descriptors. */
int sandbox_start(const struct launch *launch, struct sandbox *sandbox, struct error *error);
