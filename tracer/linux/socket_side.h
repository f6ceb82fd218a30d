/*
 * For a command in a network namespace of its own, which has only loopback. A socket belongs to the network in which it
 * was made. So where the caller's is on the wrong side for an endpoint, the broker puts a like one in its place.
 */
#pragma once

#include "tracer/linux/caller_socket.h"

/* Notes which network is the command's. Call it in the supervisor, which is in the same. */
int socket_sides_init(struct broker *broker, struct error *error);

/*
 * Call it as the supervisor, with an endpoint that is allowed. `socket` may have another descriptor afterwards, and
 * then the broker must make the call itself.
 */
int socket_move_to_side_of(struct trap *trap, struct caller_socket *socket, enum op op,
                           const struct endpoint *endpoint);
