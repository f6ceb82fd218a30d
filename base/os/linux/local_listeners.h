/* The local sockets that listen, and who holds them. */
#pragma once

#include "base/os/process.h"

/* Whether one has been bound by this spelling of a path. */
bool local_listener_at(const char *path);

/* TCP_LISTEN, TCP_ESTABLISHED, or else TCP_CLOSE. */
int local_socket_state(unsigned long long inode);

/*
 * Appends the descendants of `ancestor` that may hold the listener which `client` is connected to: those that hold
 * one of that name, and those whose descriptors this process may not see. -ECONNREFUSED if it finds none, as
 * when /proc cannot be read.
 */
int local_listener_holders(int client, pid_t ancestor, struct pids *holders);
