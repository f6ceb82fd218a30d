/* Judges the address that a caller connects or sends to, and gives the one that the broker uses in its place. */
#pragma once

#include "tracer/linux/caller_socket.h"

struct address {
    struct sockaddr_storage bytes;
    socklen_t length;
    struct connection connection;
    char text[128];
};

/* Where a call has its address. */
struct named_address {
    enum op op;
    struct caller_socket *socket; /* which may be replaced; see socket_side.h */
    uint64_t pointer;
    uint32_t length;
};

/*
 * A path is pinned in `place`, and the address then leads to that very socket. On success the thread acts as the
 * caller.
 */
int address_judge(struct trap *trap, const struct named_address *named, struct address *address, struct place *place);

/* Asks the supervisor. 0, TRAP_REFUSED, or -ECONNREFUSED for a refusal that is not worth telling. */
int address_admit(struct trap *trap, const struct connection *connection);
