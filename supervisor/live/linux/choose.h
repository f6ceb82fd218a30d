/* Which live runs a `stile stop` means. */
#pragma once

#include "supervisor/live/linux/live_runs.h"

/* At most one is set. With none, it means all of the project's runs. */
struct live_choice {
    const char *run, *task;
    int port;
};

/*
 * Sets `is_chosen`, or fails with -ESRCH if there is nothing to stop. The asking run is chosen only for a port, and
 * then keeps only the processes that hold that, and their descendants.
 */
int live_choose(const struct live_scope *scope, const struct live_choice *choice, struct live_runs *runs,
                struct error *error);

/* 1 if any process listens on the port, 0 if none does, or -errno. */
int live_port_is_held(int port);
