/* How trapped calls get from the command to the broker. */
#pragma once

#include "tracer/linux/broker.h"

/* What a back end needs of the supervisor's first thread. One that needs nothing leaves it zeroed, with `wake` -1. */
struct service {
    void *state;
    int wake; /* when this is readable, call `attend` */
    void (*attend)(void *state);
    /* Sees each status from waitpid() first. False if it was the back end's own; it may rewrite it to a plain one. */
    bool (*observe)(void *state, pid_t pid, int *status);
};

struct backend {
    const char *name;
    uint32_t trap; /* the filter's action for a trapped call */
    unsigned long filter_flags;
    /* Starts serving. `handle` is what installing the filter returned to `command`. */
    int (*start)(struct broker *broker, pid_t command, int handle, struct service *service);
    /* Optional. What can be done before `start`, while the command's process is still confining itself. */
    int (*prepare)(struct broker *broker, struct service *ret);
};

extern const struct backend notify_backend, ptrace_backend;

/* Starts a detached thread with a stack that suffices for serving calls. */
int start_thread(void *(*function)(void *), void *argument);
