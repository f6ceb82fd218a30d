/* The socket that a trapped call names by its first argument. */
#pragma once

#include "tracer/linux/trap.h"

struct caller_socket {
    int fd; /* the broker's own descriptor of it; -1 where the broker keeps copies, and has none of this one */
    ino_t inode;
    int domain, type; /* with a descriptor */
};

#define auto_caller_socket(name) CLEANUP(caller_socket_close) struct caller_socket name = { .fd = -1 }

/* Only where broker_has_sockets(). */
int caller_socket_open(struct trap *trap, struct caller_socket *ret);
void caller_socket_close(struct caller_socket *socket);

static inline bool is_internet_family(int family)
{
    return family == AF_INET || family == AF_INET6;
}

/* For one that the broker has no descriptor of: whether the kernel's name for its protocol starts so, as "TCPv6". */
bool caller_socket_has_protocol(const struct trap *trap, const char *prefix);

/* TRAP_REFUSED, for a call that cannot be made without such a descriptor. */
int caller_socket_refuse(struct trap *trap);

/* For a stream that is connected or listens: its peer must see it end when the caller closes it. */
void caller_socket_let_go(struct trap *trap, const struct caller_socket *socket);

#define NO_DEVICE INT_MAX

/*
 * Ties the socket to the loopback device, or to one that does not exist. Only a privilege could untie it, so nothing
 * comes in from elsewhere, whatever address it is bound to.
 */
int socket_tie_down(int fd, enum network network);

/* When a call that starts now times out, by SO_SNDTIMEO or SO_RCVTIMEO. Each tick starts the kernel's wait anew. */
int64_t socket_deadline(int fd, int option);

/* Whether a call with these flags waits. */
bool socket_blocks(int fd, int flags);
