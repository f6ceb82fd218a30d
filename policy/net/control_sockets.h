/* The sockets through which a command could have something run outside. */
#pragma once

#include "policy/world.h"

/* Why `address` is closed, if it is a control socket; else NULL. "@name" is an abstract one. */
const char *control_socket_at(const struct world *world, const char *address);

/* The same, by the name of the process that listens. */
const char *control_socket_of(const char *process);

/* Whether a daemon that looks names up for its clients listens there, or is the process of this name. */
bool resolver_socket_at(const char *address);
bool resolver_socket_of(const char *process);

/* Whether control sockets below a folder may be known by its name, so that moving it would disguise them. */
bool names_control_sockets(const char *folder);

/* Whether a control socket that a variable names lies below a folder. */
bool holds_named_socket(const struct world *world, const char *folder);
