/* What would let a refused call through, and how that is put into force. */
#pragma once

#include "supervisor/setup/setup.h"
#include "tracer/events.h"

/* A grant is an absolute path with no link in it, or one of these. An address follows those that end in a space. */
#define GRANT_GIT "--git"
#define GRANT_NET_ALL "--net all"
#define GRANT_NET_LOOPBACK "--net loopback"
#define GRANT_SOCKET "--socket "
#define GRANT_READ "read "

/* The narrowest grant that helps, newly allocated. NULL if none can. */
char *grant_for(const struct setup *setup, const struct denial *denial);

/* Widens the policy. Other threads may go on judging. */
int grant_apply(struct setup *setup, const char *grant, struct error *error);

/* Adds it to the user's settings. */
int grant_save(const struct setup *setup, const char *grant, struct error *error);
