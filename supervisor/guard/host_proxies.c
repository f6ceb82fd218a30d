/* Judges the hosts that a command asks the user's proxy for. */
#include "base/text.h"
#include "supervisor/guard/hosts.h"

struct proxied {
    struct guard *guard;
    const struct intercepted *client;
    struct resolved_name meaning; /* of the latest target, if that was a stand-in */
};

/* A proxy on this machine may listen on every loopback address. */
static bool is_at(const struct proxy *proxy, const struct host *host)
{
    if (*proxy->name)
        return host->names && words_contain((char *const *)host->names, proxy->name);
    if (!host->address)
        return false;
    if (ip_is_loopback(&proxy->address))
        return ip_is_loopback(host->address);
    return ip_equal(&proxy->address, host->address);
}

const struct proxy *hosts_find_proxy(const struct guard *guard, const struct host *host)
{
    const struct proxies *proxies = &guard->run->name_sources->proxies;

    for (size_t i = 0; i < proxies->count; i++) {
        const struct proxy *proxy = &proxies->items[i];

        if ((host->port == PORT_UNKNOWN || host->port == proxy->port) && is_at(proxy, host))
            return proxy;
    }
    return NULL;
}

static void note_unreadable(void *context, const char *why)
{
    const struct proxied *proxied = context;
    struct ip_text address = endpoint_format(&proxied->client->server);

    hosts_note_denial(proxied->guard, &(struct host_client){ .intercepted = proxied->client },
                      &(struct denial){ .op = OP_CONNECT, .path = address.text, .reason = why });
}

/* The proxy looks the name up, so stile does only where a rule denies addresses. One that it cannot find passes. */
static bool has_denied_address(struct guard *guard, const struct host_client *client, struct wanted_host wanted)
{
    static const uint16_t types[] = { ns_t_a, ns_t_aaaa };
    /* A client that only sends no more seems to have left, and its request would pass unchecked. */
    const struct host_client staying = { .intercepted = client->intercepted };
    struct dns_addresses found;

    for (size_t i = 0; i < COUNT(types) && hosts_look_up(guard, &staying, wanted.name, types[i], &found) == 0; i++) {
        for (size_t j = 0; j < found.count; j++) {
            struct host_ruling ruling;

            wanted.host.address = &found.items[j];
            ruling = hosts_judge(guard, &wanted);
            if (ruling.cause == HOST_DENIED_BY_RULE) {
                hosts_note_refusal(guard, client, &wanted, ruling);
                return true;
            }
        }
    }
    return false;
}

/* Its loopback is this machine's only if the proxy is here. And a tunnel to a proxy would hide the requests in it. */
static const char *objection_to(const struct proxied *proxied, const struct wanted_host *wanted)
{
    const struct policy *policy = &proxied->guard->run->setup->policy;
    const struct endpoint *server = &proxied->client->server;
    const struct ip_address *address = wanted->host.address;
    bool is_loopback = address && ip_is_loopback(address);
    bool is_same_machine = is_loopback || (address && ip_equal(address, &server->ip));

    if (hosts_find_proxy(proxied->guard, &wanted->host) || (is_same_machine && wanted->host.port == server->port))
        return "it asks the proxy for a tunnel to a proxy, where host rules could not see the requests";
    if (is_loopback && !ip_is_loopback(&server->ip) && policy->network != NETWORK_ALL &&
        hosts_judge(proxied->guard, wanted).cause == HOST_IS_OPEN)
        return "it asks a proxy on another machine for that machine's loopback; $no_proxy should list localhost";
    return NULL;
}

/* The proxy looks a name up itself, so for one on this machine any name may lead to loopback. */
static bool reaches_ui(const struct proxied *proxied, const struct wanted_host *wanted)
{
    const struct ip_address *address = wanted->host.address;
    struct denial denial = { .op = OP_CONNECT };
    struct ip_text shown;

    if (!address)
        address = &proxied->client->server.ip;
    if (!ip_is_loopback(address) || !guard_refuses_port(proxied->guard, (uint16_t)wanted->host.port, &denial))
        return false;
    shown = endpoint_format(&(struct endpoint){ .ip = *address, .port = (uint16_t)wanted->host.port });
    denial.path = shown.text;
    hosts_note_denial(proxied->guard, &(struct host_client){ .intercepted = proxied->client }, &denial);
    return true;
}

static bool allows(void *context, struct proxy_target *target, struct withdrawal client_left)
{
    struct proxied *proxied = context;
    struct guard *guard = proxied->guard;
    const struct host_client client = { .intercepted = proxied->client, .withdrawal = client_left };
    const struct ip_address loopback = ip_from_v4(INADDR_LOOPBACK);
    struct wanted_host wanted = { .op = OP_CONNECT, .host.port = target->port };
    const char *listed_names[MAX_LISTED_NAMES + 1], *objection;
    struct name_readings readings;
    struct resolver room;

    if (!target->name && stand_in_find(&guard->hosts->stand_ins, &target->address, &proxied->meaning))
        target->name = proxied->meaning.name;
    if (!target->name) {
        wanted.host.address = &target->address;
        if (hosts_file_find(&guard->run->name_sources->hosts, &target->address, listed_names))
            wanted.host.names = listed_names;
    } else if (host_name_is_loopback(target->name)) {
        wanted.host.address = &loopback;
    } else {
        resolver_read_name(hosts_resolver(guard, &room), target->name, &readings);
        wanted.host.names = readings.names;
        wanted.name = target->name;
    }
    if (reaches_ui(proxied, &wanted))
        return false;
    objection = objection_to(proxied, &wanted);
    if (objection)
        note_unreadable(proxied, objection);
    if (objection || !run_is_audited(guard->run) || !hosts_admit(guard, &client, &wanted))
        return false;
    if (wanted.name && policy_denies_addresses(&guard->run->setup->policy) &&
        has_denied_address(guard, &client, wanted))
        return false;
    hosts_log(guard, &client, &wanted, &proxied->client->server);
    return true;
}

static void list_addresses(void *context, struct proxy_addresses *ret)
{
    const struct proxied *proxied = context;
    const struct host_client client = { .intercepted = proxied->client };
    const struct endpoint *server = &proxied->client->server;
    struct named_proxy found = { .addresses = { .items = { ip_from_v4(INADDR_LOOPBACK), { .bytes[15] = 1 } },
                                                .count = 2 } };

    if (!ip_is_loopback(&server->ip) && hosts_find_named_proxy(proxied->guard, &client, server, &found) < 0)
        return;
    for (size_t i = 0; i < found.addresses.count; i++) {
        struct wanted_host wanted = { .host = { .address = &found.addresses.items[i], .port = server->port } };

        if (ip_is_loopback(wanted.host.address) &&
            guard_refuses_port(proxied->guard, server->port, &(struct denial){ 0 }))
            continue;
        if (hosts_judge(proxied->guard, &wanted).cause != HOST_DENIED_BY_RULE)
            ret->items[ret->count++] = found.addresses.items[i];
    }
}

void hosts_serve_proxy_client(void *guard, const struct intercepted *client, int fd)
{
    struct proxied proxied = { .guard = guard, .client = client };
    const struct proxy_judge judge = { .context = &proxied,
                                       .network = run_outer_network(proxied.guard->run),
                                       .allows = allows,
                                       .on_unreadable = note_unreadable,
                                       .list_addresses = list_addresses };

    proxy_relay(fd, &client->server, &judge);
}
