/* Decides where a connection or a datagram leads under host rules. */
#include "base/clock.h"
#include "base/os/linux/outer_network.h"
#include "base/os/linux/proc.h"
#include "base/text.h"
#include "supervisor/guard/hosts.h"

/* How long what a late look-up has found is used, so that not every datagram needs one. */
#define LATE_ADDRESS_MS 30000

#define DISCARD_PORT 9

/* To learn whether there is IPv6, Chromium connects a UDP socket there, and sends nothing. */
static const struct endpoint ipv6_probe = { .ip = { { 0x20, 0x01, 0x48, 0x60, 0x48, 0x60, [14] = 0x88, 0x88 } },
                                            .port = 443 };

struct route {
    struct guard *guard;
    struct host_client client;
    const struct connection *connection;
    struct endpoint real;
    struct wanted_host wanted;
    bool is_stand_in;
    bool is_searching; /* so what is found is not the address of the stand-in's own name */

    /* What `wanted` points to. */
    struct resolved_name meaning;
    struct name_readings readings;
    const char *listed_names[MAX_LISTED_NAMES + 1];
};

static bool is_datagram_connect(const struct connection *connection)
{
    return connection->is_datagram && connection->op == OP_CONNECT;
}

/* Connecting a UDP socket sends nothing. */
static bool has_route(const struct route *route)
{
    struct sockaddr_storage address;
    socklen_t length = endpoint_to_socket_address(&route->real, AF_UNSPEC, &address);
    auto_close int fd = outer_network_socket(run_outer_network(route->guard->run), address.ss_family, SOCK_DGRAM, 0);

    return fd >= 0 && connect(fd, (struct sockaddr *)&address, length) == 0;
}

static void describe_stand_in(struct route *route)
{
    struct resolver room;
    const struct resolver *resolver = hosts_resolver(route->guard, &room);
    const struct resolved_name *meaning = &route->meaning;
    bool is_fresh = meaning->found_at && now_ms() - meaning->found_at < LATE_ADDRESS_MS;

    resolver_read_name(resolver, meaning->name, &route->readings);
    route->wanted.host.names = route->readings.names;
    route->wanted.name = resolver_typed_name(resolver, &route->readings);
    route->real = (struct endpoint){ .ip = meaning->address, .port = route->real.port };
    if (!meaning->is_looked_up && !(is_fresh && (ip_is_v4(&meaning->address) || route->connection->takes_ipv6)))
        route->wanted.host.address = NULL;
}

static void describe(struct route *route)
{
    struct stand_ins *stand_ins = &route->guard->hosts->stand_ins;
    const struct endpoint *named = &route->connection->endpoint;

    route->real = *named;
    route->is_searching = false;
    route->wanted = (struct wanted_host){ .op = route->connection->op,
                                          .host = { .address = &route->real.ip, .port = named->port } };
    route->is_stand_in = stand_in_find(stand_ins, &named->ip, &route->meaning);
    if (route->is_stand_in) {
        describe_stand_in(route);
    } else if (hosts_file_find(&route->guard->run->name_sources->hosts, &named->ip, route->listed_names)) {
        route->wanted.host.names = route->listed_names;
        route->wanted.name = route->listed_names[0];
    } else if (seen_name_find(stand_ins, &named->ip, &route->meaning) &&
               !policy_needs_name(&route->guard->run->setup->policy, (const char *[]){ route->meaning.name, NULL })) {
        route->wanted.name = route->meaning.name;
    }
}

/* To rank a name's addresses, resolvers connect a UDP socket to each: glibc to port 0, Go to 9 or 53, musl to 65535. */
static bool is_ranking(const struct route *route)
{
    uint16_t port = route->real.port;

    if (!is_datagram_connect(route->connection))
        return false;
    if (port == 0)
        return true;
    if (endpoint_equal(&route->connection->endpoint, &ipv6_probe))
        return hosts_judge(route->guard, &route->wanted).verdict != HOST_ALLOW;
    /* glibc takes the service's port where it is given one. */
    if (route->wanted.host.names && hosts_find_proxy(route->guard, &route->wanted.host))
        return true;
    if (port == DNS_PORT)
        return route->is_stand_in && !route->wanted.host.address;
    return route->is_stand_in && (port == DISCARD_PORT || port == UINT16_MAX);
}

/* It is neither asked about nor noted. The client learns the true route of what it may reach, and else to try IPv4. */
static int route_ranking(struct route *route, struct endpoint *ret)
{
    const struct connection *connection = route->connection;
    const struct host *host = &route->wanted.host;

    if (host->address && hosts_judge(route->guard, &route->wanted).verdict == HOST_ALLOW) {
        *ret = route->real;
        return 0;
    }
    if (!ip_is_v4(&connection->endpoint.ip) || (host->address && !has_route(route)))
        return -ENETUNREACH;
    *ret = (struct endpoint){ .ip = ip_from_v4(INADDR_LOOPBACK) };
    return 0;
}

static int find_address(struct route *route, uint16_t type)
{
    struct dns_addresses found;
    int r = hosts_look_up(route->guard, &route->client, route->wanted.name, type, &found);

    if (r < 0)
        return -EHOSTUNREACH;
    for (size_t i = 0; i < found.count; i++) {
        route->real.ip = found.items[i];
        if (has_route(route))
            return 0;
    }
    return found.count ? -ENETUNREACH : -EHOSTUNREACH;
}

/* The client had a stand-in of each family before anybody knew which the host has, and may try only one. */
static int look_up_late(struct route *route)
{
    struct resolved_name *meaning = &route->meaning;
    int r;

    backend.callers->announce_wait(route->client.caller);
    r = find_address(route, meaning->is_ipv6 ? ns_t_aaaa : ns_t_a);
    if (r < 0 && route->connection->takes_ipv6 && !caller_is_interrupted(route->client.caller))
        r = find_address(route, meaning->is_ipv6 ? ns_t_a : ns_t_aaaa);
    if (r < 0)
        return r;
    meaning->address = route->real.ip;
    meaning->found_at = now_ms();
    if (!route->is_searching)
        stand_in_settle(&route->guard->hosts->stand_ins, &route->connection->endpoint.ip, meaning);
    route->wanted.host.address = &route->real.ip;
    return 0;
}

static int admit_and_look_up(struct route *route)
{
    if (!hosts_admit(route->guard, &route->client, &route->wanted))
        return -EACCES;
    return look_up_late(route);
}

/* A stand-in has ended the client's search for `db` at its first domain. If it is not there, stile searches on. */
static int find_undecided(struct route *route)
{
    const char *short_name = route->readings.shortest;
    int r = admit_and_look_up(route);

    if (r != -EHOSTUNREACH || strchr(short_name, '.') || short_name == route->wanted.name)
        return r;
    route->wanted.name = route->readings.names[0] = short_name;
    route->readings.names[1] = NULL;
    route->is_searching = true;
    return admit_and_look_up(route);
}

static int intercept(const struct route *route, enum intercepted_kind kind, struct endpoint *ret)
{
    const struct connection *connection = route->connection;
    struct caller *caller = route->client.caller;
    struct intercepted client = { .kind = kind, .server = route->real, .pid = caller_process(caller) };

    process_program(caller_thread(caller), client.program, sizeof(client.program));
    return interceptor_route(&route->guard->hosts->interceptor, &client, connection->is_datagram,
                             connection->ipv6_only_port, ret);
}

static bool is_system_name_server(const struct route *route)
{
    struct resolver room;

    return route->real.port == DNS_PORT && resolver_has_server(hosts_resolver(route->guard, &room), &route->real.ip);
}

static int route_to_proxy(struct route *route, const struct proxy *proxy, struct endpoint *ret)
{
    struct host_ruling ruling = hosts_judge(route->guard, &route->wanted);
    struct ip_text address = endpoint_format(&route->real);
    struct denial unreadable = {
        .op = route->wanted.op,
        .path = address.text,
        .reason = "it is a proxy whose requests host rules cannot read, as they come inside TLS or as SOCKS4",
        .advice = "name the proxy with http:// in its variable or, to let it reach any host, give it to --allow-host",
    };

    if (ruling.cause == HOST_DENIED_BY_RULE) {
        hosts_note_refusal(route->guard, &route->client, &route->wanted, ruling);
        return -EACCES;
    }
    if (!proxy->is_trusted && !hosts_admit(route->guard, &route->client, &route->wanted))
        return -EACCES;
    if (proxy->is_readable)
        return intercept(route, INTERCEPTED_PROXY, ret);
    if (ruling.cause != HOST_ALLOWED_BY_RULE) {
        hosts_note_denial(route->guard, &route->client, &unreadable);
        return -EACCES;
    }
    hosts_log(route->guard, &route->client, &route->wanted, NULL);
    *ret = route->real;
    return 0;
}

static bool reaches_foreign_daemon(const struct route *route)
{
    struct guard *guard = route->guard;
    struct connection connection = *route->connection;
    struct denial denial = { .op = connection.op, .path = connection.address };

    if (!ip_is_loopback(&route->real.ip))
        return false;
    connection.kind = CONNECTION_LOOPBACK;
    if (!daemon_guard_refuses(&guard->daemons, guard->run->setup, route->client.caller, &connection, &denial))
        return false;
    hosts_note_denial(guard, &route->client, &denial);
    return true;
}

static bool reaches_ui(const struct route *route)
{
    const struct connection *connection = route->connection;
    struct denial denial = { .op = connection->op };
    struct ip_text address;

    if (connection->is_datagram || !ip_is_loopback(&route->real.ip) ||
        !guard_refuses_port(route->guard, route->real.port, &denial))
        return false;
    address = endpoint_format(&route->real);
    denial.path = address.text;
    hosts_note_denial(route->guard, &route->client, &denial);
    return true;
}

static int route_to_address(struct route *route, struct endpoint *ret)
{
    const struct connection *connection = route->connection;
    const struct proxy *proxy = NULL;

    if (reaches_ui(route))
        return -EACCES;
    if (is_system_name_server(route))
        return intercept(route, INTERCEPTED_NAME_SERVER, ret);
    if (!connection->is_datagram)
        proxy = hosts_find_proxy(route->guard, &route->wanted.host);
    if (!connection->is_datagram && !proxy) {
        struct named_proxy found;

        if (hosts_find_named_proxy(route->guard, &route->client, &route->real, &found) < 0)
            return -EACCES;
        proxy = found.proxy;
    }
    if (proxy)
        return route_to_proxy(route, proxy, ret);
    /* That is how browsers find out whether there is IPv6, and it would fail without the sandbox too. */
    if (is_datagram_connect(connection) && !ip_is_v4(&route->real.ip) && !has_route(route))
        return -ENETUNREACH;
    if (!hosts_admit(route->guard, &route->client, &route->wanted) || reaches_foreign_daemon(route))
        return -EACCES;
    hosts_log(route->guard, &route->client, &route->wanted, NULL);
    if (route->real.port == DNS_PORT)
        return intercept(route, INTERCEPTED_NAME_SERVER, ret);
    *ret = route->real;
    return 0;
}

int guard_on_destination(void *context, struct caller *caller, const struct connection *connection,
                         struct endpoint *ret)
{
    struct guard *guard = context;
    struct route route;
    int r;

    if (!guard->hosts)
        return -ENOMEM;
    if (!run_is_audited(guard->run))
        return guard->run->shared->log.failure;
    /* The rest is large, and is filled in where it is needed. */
    route.guard = guard;
    route.client = (struct host_client){ .caller = caller, .withdrawal = guard_until_caller_leaves(caller) };
    route.connection = connection;
    describe(&route);
    if (is_ranking(&route))
        return route_ranking(&route, ret);
    if (route.wanted.host.address)
        return route_to_address(&route, ret);
    r = find_undecided(&route);
    if (r < 0)
        return r;
    return route_to_address(&route, ret);
}
