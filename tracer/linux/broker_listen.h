/* Under host rules the broker makes each listen(), so a local server's clients see the supervisor as their peer. */
#pragma once

#include "base/os/process.h"

/*
 * Gives this process the name by which other runs know that it listens for its descendants, and stile ui that those are
 * confined. Call it on its first thread.
 */
int listen_mark_supervisor(void);

/* Appends whoever may serve the connected socket `client`, whose peer the kernel gives as `peer`. */
int listen_find_servers(int client, pid_t peer, struct pids *servers);
