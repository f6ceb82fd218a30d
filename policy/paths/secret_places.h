/* Where programs keep keys and credentials. */
#pragma once

#include "policy/paths/rules.h"
#include "policy/world.h"

/* Adds the rules of --hide-secrets. */
int add_secret_rules(struct policy *policy, const struct world *world);
