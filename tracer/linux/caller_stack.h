/* The stack of a paused caller. */
#pragma once

#include "base/stack.h"
#include "tracer/linux/caller.h"

/* Appends at most 32 frames. If the caller does not come back to its call, its `interruption` is set. */
void caller_read_stack(struct caller *caller, struct stack *stack);
