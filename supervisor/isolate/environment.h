/* The environment of a command in a container. */
#pragma once

#include "policy/settings/settings.h"

/* Leaves this process the few variables that docs/modes.md lists, and those that `kept` names. */
int reduce_environment(const char *home, const struct entries *kept);
