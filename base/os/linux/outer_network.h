/*
 * Gives sockets of the machine's network to a process that has entered a network namespace of its own. An ordinary
 * user has no way back into the machine's, so a small process stays behind to make them.
 */
#pragma once

#include <pthread.h>
#include <sys/types.h>

/* Safe from the threads of one process. */
struct outer_network {
    pthread_mutex_t lock;
    int link;
    pid_t maker; /* that process, which ends when no other holds `link` */
};

/* Call it while this process has one thread, and is still in the machine's network. */
int outer_network_open(struct outer_network *ret);

/* Like socket(), close-on-exec. With NULL, the socket is one of this process's own network. */
int outer_network_socket(struct outer_network *outer, int family, int type, int protocol);
