/* Moves bytes from one socket to another through a pipe, so that they never enter this process. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>

struct pump {
    int pipe[2];
    size_t held;    /* in the pipe */
    size_t moved;   /* in all */
    bool has_ended; /* the source has, and the pipe is empty */
    bool was_reset; /* it ended with an error */
};

#define PUMP_CLOSED ((struct pump){ .pipe = { -1, -1 } })

int pump_open(struct pump *pump);
void pump_close(struct pump *pump);

/* Adds the event that it waits for to one of the two. */
void pump_add_events(const struct pump *pump, struct pollfd *from, struct pollfd *to);

/* Moves one pipeful at most. Both sockets are non-blocking, and `from` has SO_OOBINLINE. Fails only if `to` does. */
int pump_step(struct pump *pump, int from, int to);
