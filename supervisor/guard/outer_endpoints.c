#include "supervisor/guard/outer_endpoints.h"

#include "policy/net/host_rule.h"
#include "policy/settings/hosts.h"
#include "supervisor/net/dns_message.h"

static int add_shared_ports(struct number_map *ports, const struct settings *settings, const struct entry *allowed)
{
    struct host_rule rule;
    struct error unused;

    if (!allowed_host_lifts(settings, allowed, NULL) || host_rule_parse(allowed->text, &rule, &unused) < 0)
        return 0;
    for (size_t i = 0; host_rule_names_only_loopback(&rule) && i < rule.port_count; i++)
        if (!number_map_add(ports, rule.ports[i]))
            return -ENOMEM;
    return 0;
}

struct outer_endpoints *outer_endpoints_new(const struct setup *setup)
{
    const struct entries *allowed = &setup->settings.allowed_hosts;
    auto_free struct outer_endpoints *outer = calloc(1, sizeof(*outer));
    auto_number_map ports = { 0 };

    if (!outer)
        return NULL;
    for (size_t i = 0; i < allowed->count; i++)
        if (add_shared_ports(&ports, &setup->settings, &allowed->items[i]) < 0)
            return NULL;
    resolver_read(&setup->world, "", &outer->resolver);
    proxies_from_variables(&setup->world, &outer->proxies);
    outer->shared_ports = ports;
    ports = (struct number_map){ 0 };
    return take_pointer(&outer);
}

static bool is_proxy(const struct proxies *proxies, const struct endpoint *endpoint)
{
    for (size_t i = 0; i < proxies->count; i++) {
        const struct proxy *proxy = &proxies->items[i];

        if (proxy->is_trusted && !*proxy->name && ip_is_loopback(&proxy->address) && proxy->port == endpoint->port)
            return true;
    }
    return false;
}

bool outer_endpoints_have(const struct outer_endpoints *outer, const struct policy *policy, enum op op,
                          const struct endpoint *endpoint)
{
    if (!ip_is_loopback(&endpoint->ip))
        return op != OP_BIND;
    if (endpoint->port && number_map_find(&outer->shared_ports, endpoint->port))
        return true;
    /* Under host rules, the supervisor stands between the command and the next two. */
    if (op == OP_BIND || policy->network != NETWORK_ALL || policy_has_host_rules(policy))
        return false;
    if (endpoint->port == DNS_PORT)
        return resolver_has_server(&outer->resolver, &endpoint->ip);
    return is_proxy(&outer->proxies, endpoint);
}
