/* The stack of a paused caller, as the log and questions carry it. */
#pragma once

#include <stdatomic.h>

#include "base/json.h"
#include "tracer/linux/caller.h"

/*
 * A new array of {function?, module, offset}, innermost first: at most 32 frames, possibly none.
 *
 * The caller may handle signals meanwhile. If it does not come back to its call, `caller->interruption` is set: the
 * call must then be neither noted nor asked about, as it is served anew should it be made again.
 */
json_t *caller_stack(struct caller *caller);

/* What a run has spent on the stacks of denials. It starts zeroed. */
struct stack_budget {
    _Atomic int64_t repaid_at;
};

/* caller_stack() for events that can come in floods. The array is empty while the budget is used up. */
json_t *caller_stack_within(struct stack_budget *budget, struct caller *caller);
