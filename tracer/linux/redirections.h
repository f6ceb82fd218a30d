/* The addresses that the broker has put in place of those that callers named, so that a caller sees only its own. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "base/ip.h"
#include "base/number_map.h"

/* Nothing tells when a socket is closed, so those that were used least lately are forgotten. Safe from many threads. */
struct redirections {
    pthread_mutex_t lock;
    struct number_map sockets; /* from an inode to its record */
    uint64_t uses;
    atomic_bool has_any;
};

struct redirection {
    struct endpoint named, used;
    struct endpoint own; /* of a stream whose copy the broker has closed */
    bool is_ipv6;        /* the socket is */
};

void redirections_note(struct redirections *all, ino_t socket, const struct redirection *redirection);

/* That of the socket's which leads to `used` or, with NULL, its latest. */
bool redirections_find(struct redirections *all, ino_t socket, const struct endpoint *used, struct redirection *ret);

/* Sets `own` in the socket's latest redirection, if it has one. */
void redirections_note_own(struct redirections *all, ino_t socket, const struct endpoint *own);
