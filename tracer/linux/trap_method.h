/* How trapped calls get from the command to the broker: the notify and the ptrace back end. */
#pragma once

#include "tracer/launch.h"
#include "tracer/linux/broker.h"

struct trap_method {
    const char *name;
    uint32_t filter_action; /* for a trapped call */
    unsigned long filter_flags;
    /* Starts serving. `handle` is what installing the filter returned to `command`. */
    int (*start)(struct broker *broker, pid_t command, int handle, struct service *service);
    /* Optional. What can be done before `start`, while the command's process is still confining itself. */
    int (*prepare)(struct broker *broker, struct service *ret);
};

extern const struct trap_method notify_method, ptrace_method;
