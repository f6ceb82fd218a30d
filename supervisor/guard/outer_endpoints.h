/*
 * Decides which endpoints of a container lie in the machine's network. Its loopback is its own, but for the ports that
 * an allow rule names, and for the name servers and proxies that it needs to reach other machines.
 */
#pragma once

#include "base/number_map.h"
#include "policy/net/proxies.h"
#include "policy/net/resolver.h"
#include "supervisor/state/run.h"

/* It does not change once it is made. */
struct outer_endpoints {
    struct number_map shared_ports;
    struct resolver resolver;
    struct proxies proxies;
};

/* Call it once the environment is the container's, and before a command runs. NULL without memory. */
struct outer_endpoints *outer_endpoints_new(const struct setup *setup);

/* For OP_BIND, or for an endpoint that the policy lets the command reach. */
bool outer_endpoints_have(const struct outer_endpoints *outer, const struct policy *policy, enum op op,
                          const struct endpoint *endpoint);
