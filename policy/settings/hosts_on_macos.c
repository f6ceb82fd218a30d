#include "policy/settings/hosts_on_macos.h"

#include "policy/net/host_lists.h"

static bool has_option(const struct entries *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        if (entries->items[i].layer == LAYER_OPTION)
            return true;
    return false;
}

static bool options_ask_for_rules(const struct settings *settings)
{
    if (settings->has_net_option && settings->users_net == NETWORK_ASK)
        return true;
    return has_option(&settings->allowed_hosts) || has_option(&settings->denied_hosts);
}

void close_network_for_hosts(struct policy *policy, const struct world *world, const struct settings *settings)
{
    const char *source = settings_source(settings, settings_key("net"))->name;
    enum network network = LARGER(policy->network, NETWORK_LOOPBACK);

    if (!policy_has_host_rules(policy) || options_ask_for_rules(settings))
        return;
    if (policy_denies_loopback(policy))
        network = NETWORK_NONE;
    if (network != policy->network && settings->denied_hosts.count)
        source = settings->denied_hosts.items[0].source;
    world->warn("%s: macOS cannot enforce rules for single hosts, so this run is as under --net %s", source,
                network == NETWORK_NONE ? "none" : "loopback");
    policy_free_hosts(policy);
    policy->network = network;
}
