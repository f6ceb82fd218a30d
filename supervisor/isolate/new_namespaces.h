/* Makes the kernel's namespaces for an isolated mode, or joins those of a live session. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/*
 * Both give this process, which has one thread, a mount namespace of its own. Only its children enter a container's PID
 * namespace. They return whether it has just one user id, so that no other user's files can be copied up.
 */
int namespaces_make(int mode, struct error *error);
int namespaces_join(int mode, pid_t keeper, int keeper_pidfd, struct error *error);

/* Describes the kernel's refusal to do `what`, with the likely remedy. */
int namespaces_refused(struct error *error, int code, const char *what);
