/* The TCP and UDP sockets that wait for others, in this process's network namespace, and who holds them. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/cleanup.h"

struct listener {
    const char *protocol; /* "tcp" or "udp"; "unix" in local_listeners.c */
    char address[INET6_ADDRSTRLEN];
    int port, state;
    unsigned long long inode;
    pid_t pid; /* a process that holds it; 0 where that was not asked */
};

struct listeners {
    struct listener *items;
    size_t count;
};

#define auto_listeners CLEANUP(listeners_free) struct listeners

void listeners_free(struct listeners *listeners);

int listeners_add(struct listeners *listeners, const struct listener *listener);

/* Appends all of them. A UDP socket counts if it has a port and no peer. */
int listeners_read(struct listeners *all);

/* The same for the network namespace of another process. */
int listeners_read_around(pid_t pid, struct listeners *all);

/* Appends those of `all` that the process holds; none if its descriptors cannot be read. */
int listeners_of_process(const struct listeners *all, pid_t pid, struct listeners *held);

bool listeners_have_port(const struct listeners *listeners, int port);

/* The one with this inode, or NULL. */
const struct listener *listeners_find(const struct listeners *listeners, unsigned long long inode);

/* The inode of the socket that a link in a folder of descriptors leads to; 0 for any other file. */
unsigned long long socket_inode_at(int descriptors, const char *name);

/* Such as TCP_ESTABLISHED, for any TCP socket. The kernel does not list one that is closed. */
int tcp_socket_state(unsigned long long inode);

struct tcp_end {
    uid_t owner;
    unsigned long long inode; /* 0 once no process holds it */
};

/* The socket that has the address `own`, and is connected to `peer`. -ENOENT if the kernel lists none. */
int tcp_find_end(const struct sockaddr_in *own, const struct sockaddr_in *peer, struct tcp_end *ret);
