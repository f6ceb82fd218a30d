/* The environment of a command in a container. */
#pragma once

#include "policy/settings/settings.h"

/* Where a container has stile itself. It is last on the PATH. */
#define STILE_FOLDER "/run/stile"

/* Leaves this process the few variables that docs/modes.md lists, and those that `kept` names. `first_folders` go
 * on the PATH ahead of the system's, and each ends with a colon. */
int reduce_environment(const char *home, const char *first_folders, const struct entries *kept);
