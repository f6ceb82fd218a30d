/* Connects sockets for the caller. Where the network is limited, it also makes them. */
#include <netinet/tcp.h>

#include "base/clock.h"
#include "base/os/linux/listeners.h"
#include "base/os/ticker.h"
#include "tracer/linux/broker_listen.h"
#include "tracer/linux/socket_address.h"

#define TYPE_MASK 0xF

static bool is_plain_ip(int type, int protocol)
{
    return (type == SOCK_STREAM && (!protocol || protocol == IPPROTO_TCP)) ||
           (type == SOCK_DGRAM &&
            (!protocol || protocol == IPPROTO_UDP || protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6));
}

static int make_socket(struct trap *trap, int family, int type, int protocol)
{
    struct broker *broker = trap->broker;
    auto_close int fd = -1;
    int r = trap_act_as_caller(trap);

    if (r < 0)
        return r;
    fd = socket(family, type | SOCK_CLOEXEC, protocol);
    if (fd < 0)
        return last_error();
    trap_act_as_supervisor(trap);
    if (broker->ties_sockets && is_internet_family(family))
        r = socket_tie_down(fd, broker->policy->network);
    if (r < 0)
        return r;
    if (broker_keeps_sockets(broker))
        r = kept_sockets_add(&broker->kept_sockets, fd, trap->caller.tid);
    if (r < 0)
        return r;
    trap->reply = (struct reply){ REPLY_DESCRIPTOR, .close_on_exec = type & SOCK_CLOEXEC };
    return take_fd(&fd);
}

int serve_socket(struct trap *trap)
{
    int family = (int)trap->arguments.values[0], type = (int)trap->arguments.values[1],
        protocol = (int)trap->arguments.values[2];
    bool is_internet = is_internet_family(family);

    if (family == AF_ALG)
        return trap_continue(trap);
    if (!is_internet && family != AF_UNIX && family != AF_NETLINK)
        return -EAFNOSUPPORT;
    if (is_internet && !is_plain_ip(type & TYPE_MASK, protocol))
        return -EPROTONOSUPPORT;
    if (broker_keeps_sockets(trap->broker) || (is_internet && trap->broker->ties_sockets))
        return make_socket(trap, family, type, protocol);
    return trap_continue(trap);
}

static int connect_interruptibly(struct trap *trap, int fd, const struct address *address)
{
    int64_t deadline = socket_deadline(fd, SO_SNDTIMEO);
    timer_t ticker;
    int r = ticker_start(&ticker, CALLER_POLL_MS);

    if (r < 0)
        return r;
    do
        r = or_errno(connect(fd, (const struct sockaddr *)&address->bytes, address->length));
    while (r == -EINTR && ms_until(deadline) != 0 && caller_interrupted(&trap->caller, false) == 0);
    ticker_stop(ticker);
    if (r != -EINTR)
        return r;
    if (trap->caller.interruption)
        return trap->caller.interruption;
    return address->connection.kind == CONNECTION_LOCAL ? -EAGAIN : -EINPROGRESS;
}

/* Disconnecting a UDP socket also unties it. Any other is still tied, and refuses to be tied again. */
static int disconnect(int fd, const struct address *address, enum network network)
{
    int device = 0, r;

    getsockopt(fd, SOL_SOCKET, SO_BINDTOIFINDEX, &device, &(socklen_t){ sizeof(device) });
    r = or_errno(connect(fd, (const struct sockaddr *)&address->bytes, address->length));
    if (device)
        socket_tie_down(fd, network);
    return r;
}

/* A daemon at a path that no rule knows gives itself away once it has been reached. */
static int check_peer(struct trap *trap, int fd, struct connection *connection)
{
    auto_pids servers = { 0 };
    struct ucred peer = { 0 };
    int r;

    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) < 0 || peer.pid <= 0 ||
        peer.pid == getpid())
        return 0;
    trap_act_as_supervisor(trap);
    r = listen_find_servers(fd, peer.pid, &servers);
    for (size_t i = 0; r == 0 && i < servers.count; i++) {
        connection->peer = servers.items[i];
        r = address_admit(trap, connection);
    }
    if (r == 0)
        return 0;
    shutdown(fd, SHUT_RDWR);
    trap->denial.is_final = true;
    return r;
}

/* Its copy went when it was first connected. A client that connects again only wants to know how that has ended. */
static int connect_without_copy(struct trap *trap, const struct caller_socket *socket)
{
    int state;

    if (caller_socket_has_protocol(trap, "UNIX"))
        return -EISCONN;
    if (!caller_socket_has_protocol(trap, "TCP"))
        return caller_socket_refuse(trap);
    state = tcp_socket_state(socket->inode);
    if (state == TCP_CLOSE)
        return -ECONNREFUSED;
    if (state == TCP_SYN_SENT)
        return -EALREADY;
    return -EISCONN;
}

int serve_connect(struct trap *trap)
{
    const uint64_t *values = trap->arguments.values;
    const struct broker *broker = trap->broker;
    auto_caller_socket(socket);
    const struct named_address named = { OP_CONNECT, &socket, values[1], (uint32_t)values[2] };
    struct address address;
    auto_place(place);
    int r = 0;

    if (broker_has_sockets(broker))
        r = caller_socket_open(trap, &socket);
    if (r < 0)
        return r;
    if (broker_has_sockets(broker) && socket.fd < 0)
        return connect_without_copy(trap, &socket);
    r = address_judge(trap, &named, &address, &place);
    if (r < 0)
        return r;
    if (!broker_has_sockets(broker))
        return trap_continue_waiting(trap);
    if (!trap->caller.call->ops->waits(trap->caller.call))
        return -ESRCH;
    if (address.bytes.ss_family == AF_UNSPEC && broker->ties_sockets)
        return disconnect(socket.fd, &address, broker->policy->network);
    r = connect_interruptibly(trap, socket.fd, &address);
    if ((r == 0 || r == -EINPROGRESS) && address.bytes.ss_family != AF_UNSPEC)
        caller_socket_let_go(trap, &socket);
    if (r != 0 || address.connection.kind != CONNECTION_LOCAL)
        return r;
    return check_peer(trap, socket.fd, &address.connection);
}
