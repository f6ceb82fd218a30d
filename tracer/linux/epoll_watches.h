/* An epoll set watches a file and not a number, so it would lose a socket that the broker replaces. */
#pragma once

#include "tracer/linux/caller.h"

/* Has each of the caller's sets that watches the `old` socket under the target's number watch the new one alike. */
void epoll_watches_move(struct caller *caller, ino_t old, struct replacement replacement);
