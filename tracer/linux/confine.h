/* What the command's process does to itself before it becomes the command. */
#pragma once

#include "tracer/linux/trap_method.h"

struct confinement {
    const struct trap_method *method;
    int result;            /* the back end's handle, or -errno */
    const char *step;      /* what failed */
    bool stacked;          /* another filter was there before ours */
    const char *no_notify; /* why ptrace was taken, if the choice was open */
    int filters;           /* how many it has installed */
};

/* With a NULL `method`, takes notify where that can be had. */
struct confinement confine_process(const struct broker *broker, const struct trap_method *method);

/* Whether the filter of such a run hands this call to the back end. */
bool confine_traps(const struct broker *broker, const struct trap_method *method, int nr, const uint64_t args[6]);

/*
 * Once its calls are served: the name of a call that never reaches the broker, or NULL. An outer listener outranks
 * ptrace, and would let that call through unjudged.
 */
const char *find_outranked_call(const struct broker *broker);
