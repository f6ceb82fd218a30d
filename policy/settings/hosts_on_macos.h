/* What becomes of rules for hosts under Seatbelt, which knows no host but this machine. */
#pragma once

#include "policy/paths/rules.h"
#include "policy/settings/settings.h"
#include "policy/world.h"

/*
 * Replaces the rules that files have set by a `net` that lets no more through, with a warning. Where an option asks for
 * rules, they all stay, and seatbelt_profile() refuses the policy.
 */
void close_network_for_hosts(struct policy *policy, const struct world *world, const struct settings *settings);
