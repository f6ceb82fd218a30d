#include "tracer/linux/socket_address.h"

#include <sys/un.h>

#include "base/text.h"
#include "tracer/linux/resolve.h"
#include "tracer/linux/socket_side.h"

#define PATH_AT offsetof(struct sockaddr_un, sun_path)

static void describe_endpoint(struct address *address)
{
    struct connection *connection = &address->connection;

    connection->takes_ipv6 = address->bytes.ss_family == AF_INET6;
    if (connection->takes_ipv6 && ip_is_v4(&connection->endpoint.ip))
        snprintf(address->text, sizeof(address->text), "[::ffff:%s]:%u", ip_format(&connection->endpoint.ip).text,
                 connection->endpoint.port);
    else
        snprintf(address->text, sizeof(address->text), "%s", endpoint_format(&connection->endpoint).text);
    if (ip_is_loopback(&connection->endpoint.ip))
        connection->kind = CONNECTION_LOOPBACK;
}

static int describe_unix(struct trap *trap, struct address *address, struct place *place)
{
    struct sockaddr_un *named = (struct sockaddr_un *)&address->bytes;
    const char *path = (const char *)&address->bytes + PATH_AT;
    int r;

    address->connection.kind = CONNECTION_LOCAL;
    if (address->length <= PATH_AT || address->length > sizeof(*named))
        return -EINVAL;
    if (!*path) {
        snprintf(address->text, sizeof(address->text), "@%.110s", path + 1);
        return 0;
    }
    copy_text(trap->arguments.at.path, sizeof(*named), path);
    r = path_resolve_existing(trap, &trap->arguments.at, true, place);
    if (r < 0)
        return r;
    r = trap_permits(trap, place->fd, W_OK);
    if (r < 0)
        return r;
    if (!S_ISSOCK(place->st.st_mode))
        return -ECONNREFUSED;
    address->connection.place = place;
    address->connection.address = place->path;
    copy_text(named->sun_path, sizeof(struct pin_name), PIN_PATH(place->fd));
    address->length = sizeof(*named);
    return 0;
}

int address_admit(struct trap *trap, const struct connection *connection)
{
    const struct event_handlers *handlers = &trap->broker->handlers;
    struct denial denial = { 0 };

    trap_act_as_supervisor(trap);
    if (strv_contains(&trap->passes, connection->address) ||
        handlers->on_connection(handlers->context, &trap->caller, connection, &denial) == VERDICT_ALLOW) {
        trap_debug(trap, "%s %s: allow", op_name(connection->op), connection->address);
        return trap_act_as_caller(trap);
    }
    if (!denial.reason) {
        trap_debug(trap, "%s %s: closed", op_name(connection->op), connection->address);
        return -ECONNREFUSED;
    }
    trap_refuse(trap, connection->op, connection->address, denial.reason, -EACCES);
    trap->denial.grant = denial.grant;
    trap->denial.advice = denial.advice;
    trap->denial.remedy = denial.remedy;
    return TRAP_REFUSED;
}

static int redirect(struct trap *trap, const struct caller_socket *socket, const struct endpoint *used,
                    struct address *address)
{
    const struct connection *connection = &address->connection;
    struct redirection redirection = { .named = connection->endpoint,
                                       .used = *used,
                                       .is_ipv6 = socket->domain == AF_INET6 };

    redirection.named.ip = ip_or_loopback(&redirection.named.ip);
    address->length = endpoint_to_socket_address(used, address->bytes.ss_family, &address->bytes);
    if (!address->length)
        return -ENETUNREACH;
    if (!is_internet_family(socket->domain) || endpoint_equal(&redirection.named, used))
        return 0;
    if (connection->takes_ipv6 && ip_is_v4(&used->ip) && !ip_is_v4(&connection->endpoint.ip))
        setsockopt(socket->fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 0 }, sizeof(int));
    redirections_note(&trap->broker->redirections, socket->inode, &redirection);
    return 0;
}

/* Until a socket is bound, redirect() can open it to IPv4. */
static uint16_t ipv6_only_port(int fd)
{
    struct sockaddr_storage address = { 0 };
    struct endpoint own;
    int is_only = 0;

    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) });
    if (!endpoint_from_socket_address(&address, &own) || ip_is_v4(&own.ip))
        return 0;
    getsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &is_only, &(socklen_t){ sizeof(is_only) });
    if (!is_only && ip_equal(&own.ip, &(struct ip_address){ 0 }))
        return 0;
    return own.port;
}

static int route_by_host_rules(struct trap *trap, struct caller_socket *socket, struct address *address)
{
    const struct event_handlers *handlers = &trap->broker->handlers;
    struct connection *connection = &address->connection;
    size_t least = connection->takes_ipv6 ? offsetof(struct sockaddr_in6, sin6_scope_id) : sizeof(struct sockaddr_in);
    struct endpoint used;
    int r;

    if (address->length < least)
        return -EINVAL;
    if (connection->takes_ipv6 && !ip_is_v4(&connection->endpoint.ip))
        connection->ipv6_only_port = ipv6_only_port(socket->fd);
    trap_act_as_supervisor(trap);
    r = handlers->on_destination(handlers->context, &trap->caller, connection, &used);
    if (trap->caller.interruption)
        return trap->caller.interruption;
    if (r < 0) {
        trap_debug(trap, "%s %s: deny", op_name(connection->op), connection->address);
        return r;
    }
    /* The kernel would take the unspecified address for the one that the socket is bound to. */
    used.ip = ip_or_loopback(&used.ip);
    trap_debug(trap, "%s %s: allow, by way of %s", op_name(connection->op), connection->address,
               endpoint_format(&used).text);
    r = socket_move_to_side_of(trap, socket, connection->op, &used);
    if (r == 0 && !endpoint_equal(&used, &connection->endpoint))
        r = redirect(trap, socket, &used, address);
    if (r < 0)
        return r;
    return trap_act_as_caller(trap);
}

static int route_without_rules(struct trap *trap, struct caller_socket *socket, const struct connection *connection)
{
    int r = address_admit(trap, connection);

    if (r < 0 || !broker_has_own_network(trap->broker))
        return r;
    trap_act_as_supervisor(trap);
    r = socket_move_to_side_of(trap, socket, connection->op, &connection->endpoint);
    if (r < 0)
        return r;
    return trap_act_as_caller(trap);
}

/* To connect() the unspecified family means to let go, but a send over IPv4 takes it for an address. */
static bool read_endpoint(const struct named_address *named, struct address *address)
{
    struct sockaddr_storage bytes = address->bytes;

    if (bytes.ss_family == AF_UNSPEC && named->op != OP_CONNECT && named->length >= sizeof(struct sockaddr_in))
        bytes.ss_family = AF_INET;
    return endpoint_from_socket_address(&bytes, &address->connection.endpoint);
}

int address_judge(struct trap *trap, const struct named_address *named, struct address *address, struct place *place)
{
    int r;

    *address =
        (struct address){ .length = named->length,
                          .connection = { .kind = CONNECTION_REMOTE, .op = named->op, .address = address->text } };
    address->connection.binds_are_changes = trap->broker->borrows;
    if (named->length > sizeof(address->bytes))
        return -EINVAL;
    r = caller_read(&trap->caller, named->pointer, &address->bytes, named->length);
    if (r < 0)
        return r;
    if (address->bytes.ss_family == AF_UNIX) {
        r = describe_unix(trap, address, place);
        if (r < 0)
            return r;
        return address_admit(trap, &address->connection);
    }
    if (!read_endpoint(named, address))
        return trap_act_as_caller(trap);
    describe_endpoint(address);
    address->connection.is_datagram = named->socket->type == SOCK_DGRAM;
    if (trap->broker->has_host_rules)
        return route_by_host_rules(trap, named->socket, address);
    return route_without_rules(trap, named->socket, &address->connection);
}
