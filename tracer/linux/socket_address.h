/* Judges the address that a caller connects or sends to, and gives the one that the broker uses in its place. */
#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>

#include "tracer/linux/trap.h"

#define LOOPBACK_INDEX 1

struct address {
    struct sockaddr_storage bytes;
    socklen_t length;
    struct connection connection;
    char text[128];
};

/* A path is pinned in `place`, and the address then leads to that very socket. On success the thread acts as the
 * caller. */
int address_judge(struct trap *trap, enum op op, uint64_t pointer, uint32_t length, struct address *address,
                  struct place *place);

/* Asks the supervisor. 0, or TRAP_REFUSED. */
int address_admit(struct trap *trap, const struct connection *connection);

/* When a connect or send that starts now times out. The broker keeps it, as each tick starts the kernel's wait anew. */
int64_t send_deadline(int fd);
