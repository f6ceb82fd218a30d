/*
 * Starts GnuPG's daemons outside the sandbox when git needs them. gpg would start them itself, but their sockets and
 * locks lie in folders that are read-only in the sandbox, and a daemon of the sandbox's must never serve the user's
 * gpg.
 */
#pragma once

#include "supervisor/guard/guard.h"

/*
 * For each exec that is let through. If git is starting gpg in a run that may change the repository, it waits until the
 * daemons listen. Neither their program, their settings nor their environment is one that the sandbox could have
 * chosen.
 */
void signing_agent_prepare(struct guard *guard, struct caller *caller, const struct execution *execution);
