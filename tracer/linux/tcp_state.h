#pragma once

#include <sys/types.h>

#include "base/ip.h"

/*
 * The state of a TCP socket that was connected between these ends, as TCP_ESTABLISHED or the like. tcp_socket_state()
 * gives the same, but reads a table of all the machine's connections.
 */
int tcp_connection_state(ino_t socket, const struct endpoint *own, const struct endpoint *peer);
