/*
 * Copies of the command's sockets, for where pidfd_getfd() is refused. A copy keeps its socket open, so that of a
 * stream goes once it is connected or listens, and any other once no process of the run holds the socket.
 */
#pragma once

#include <pthread.h>
#include <sys/types.h>

#include "base/number_map.h"

#define MAKER_SLOTS 64

/* Safe from many threads. */
struct kept_sockets {
    pthread_mutex_t lock;
    struct number_map sockets; /* from an inode to its record */
    struct socket_maker {
        pid_t thread;
        ino_t latest;
    } makers[MAKER_SLOTS];
    size_t left_by_sweep;
    int64_t swept_at;
};

/* For a socket that is about to be handed to that thread. */
int kept_sockets_add(struct kept_sockets *kept, int fd, pid_t thread);

/* A new descriptor of that socket; -ENOENT if it is not kept. */
int kept_sockets_open(struct kept_sockets *kept, ino_t socket);

void kept_sockets_drop(struct kept_sockets *kept, ino_t socket);

/* Before that socket is bound: frees the addresses of those that the command has closed. */
void kept_sockets_prepare_bind(struct kept_sockets *kept, ino_t socket);
