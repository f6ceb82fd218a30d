#include "tracer/linux/socket_side.h"

#include <fcntl.h>
#include <netinet/tcp.h>

#include "base/os/linux/proc.h"
#include "base/text.h"
#include "tracer/linux/epoll_watches.h"
#include "tracer/linux/socket_options.h"

/* Where the ports that the kernel picks begin, in a new network namespace. */
#define FIRST_PICKED_PORT 32768

static int network_of(int fd, uint64_t *ret)
{
    return or_errno(getsockopt(fd, SOL_SOCKET, SO_NETNS_COOKIE, ret, &(socklen_t){ sizeof(*ret) }));
}

int socket_sides_init(struct broker *broker, struct error *error)
{
    auto_close int fd = or_errno(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    int r = fd;

    if (!broker->borrows)
        return fail(error, -EPERM,
                    "a container's network needs pidfd_getfd, which an outer sandbox refuses; give that "
                    "--cap-add SYS_PTRACE, or use --mode local");
    if (fd >= 0)
        r = network_of(fd, &broker->own_network);
    if (r == -ENOPROTOOPT)
        return fail(error, r, "a container's network needs Linux 5.14");
    if (r < 0)
        return fail_with_cause(error, r, "cannot set up the container's network");
    return 0;
}

static uint16_t own_port(int fd)
{
    struct sockaddr_storage address = { 0 };
    struct endpoint own = { 0 };

    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) });
    endpoint_from_socket_address(&address, &own);
    return own.port;
}

/* A connection would be lost with the socket, and so would the port of a server. */
static int check_replaceable(const struct caller_socket *socket, enum op op)
{
    uint16_t port = own_port(socket->fd);
    struct tcp_info info = { .tcpi_state = TCP_CLOSE };

    if (socket->type == SOCK_DGRAM && port && op == OP_BIND)
        return -EINVAL;
    if (socket->type == SOCK_DGRAM && port && port < FIRST_PICKED_PORT)
        return -ENETUNREACH;
    if (socket->type == SOCK_STREAM)
        getsockopt(socket->fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) });
    if (info.tcpi_state == TCP_SYN_SENT)
        return -EALREADY;
    if (info.tcpi_state != TCP_CLOSE)
        return -EISCONN;
    return 0;
}

static int open_like(const struct broker *broker, const struct caller_socket *old, bool is_outer)
{
    const struct event_handlers *handlers = &broker->handlers;
    int protocol;

    if (getsockopt(old->fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &(socklen_t){ sizeof(protocol) }) < 0)
        return last_error();
    if (is_outer)
        return handlers->open_outer_socket(handlers->context, old->domain, old->type, protocol);
    return or_errno(socket(old->domain, old->type | SOCK_CLOEXEC, protocol));
}

static bool closes_on_exec(pid_t tid, int fd)
{
    auto_buf info = { 0 };
    const char *flags;
    char name[32];

    snprintf(name, sizeof(name), "fdinfo/%d", fd);
    process_read(tid, name, &info);
    flags = strstr(buf_text(&info), "\nflags:");
    return !flags || (strtoul(flags + strlen("\nflags:"), NULL, 8) & O_CLOEXEC);
}

/* Takes over `*fd`. */
static int replace(struct trap *trap, struct caller_socket *socket, int *fd)
{
    const struct call *call = trap->caller.call;
    int target = (int)call->args[0], r;
    struct replacement replacement = { .fd = *fd,
                                       .target = target,
                                       .close_on_exec = closes_on_exec(call->tid, target) };
    struct stat st;

    socket_options_copy(socket->fd, *fd);
    if (fstat(*fd, &st) < 0 || fcntl(*fd, F_SETFL, fcntl(socket->fd, F_GETFL) & O_NONBLOCK) < 0)
        return last_error();
    r = call->ops->replace_descriptor(call, replacement);
    if (r < 0)
        return r;
    epoll_watches_move(&trap->caller, socket->inode, replacement);
    close(socket->fd);
    socket->fd = take_fd(fd);
    socket->inode = st.st_ino;
    return 0;
}

int socket_move_to_side_of(struct trap *trap, struct caller_socket *socket, enum op op, const struct endpoint *endpoint)
{
    const struct broker *broker = trap->broker;
    auto_close int fd = -1;
    uint64_t network;
    bool is_outer;
    int r;

    if (!broker_has_own_network(broker) || !is_internet_family(socket->domain))
        return 0;
    is_outer = broker->handlers.is_outer_endpoint(broker->handlers.context, op, endpoint);
    r = network_of(socket->fd, &network);
    if (r < 0 || is_outer == (network != broker->own_network))
        return r;
    r = check_replaceable(socket, op);
    if (r < 0)
        return r;
    fd = open_like(broker, socket, is_outer);
    if (fd < 0)
        return fd;
    /* A server on a port of the machine's is for this machine alone. */
    if (broker->ties_sockets)
        r = socket_tie_down(fd, broker->policy->network);
    else if (is_outer && op == OP_BIND)
        r = socket_tie_down(fd, NETWORK_LOOPBACK);
    if (r < 0)
        return r;
    trap_debug(trap, "the socket moves to the %s network", is_outer ? "machine's" : "container's");
    return replace(trap, socket, &fd);
}
