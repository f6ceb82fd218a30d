/* Warns of the allowed hosts that open nothing, where whoever listed them would expect them to. */
#pragma once

#include "policy/paths/rules.h"
#include "policy/settings/settings.h"
#include "policy/world.h"

/* Those of the options and of the projects' files. The user's own list may wait for a run that closes the network. */
void warn_of_idle_hosts(const struct policy *policy, const struct world *world, const struct settings *settings);
