/* The other end of a connection that the server has accepted. */
#pragma once

#include <stdbool.h>

/* Waits for up to that long. Whether it has hung up, or the server is shutting the connection down. */
bool client_leaves_within(int connection, int milliseconds);

/* Why it must be turned away, as a sentence; or NULL. Each system defines this. */
const char *client_objection(int connection);
