/* Connects sockets for the caller, and makes its internet sockets where the network is limited. */
#include "base/clock.h"
#include "base/os/ticker.h"
#include "tracer/linux/socket_address.h"

#define TYPE_MASK 0xF

static bool is_plain_ip(int type, int protocol)
{
    return (type == SOCK_STREAM && (!protocol || protocol == IPPROTO_TCP)) ||
           (type == SOCK_DGRAM &&
            (!protocol || protocol == IPPROTO_UDP || protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6));
}

/*
 * Ties the socket to the loopback device, or to one that does not exist. Only a privilege could untie it, so nothing
 * comes in from elsewhere, whatever address it is bound to.
 */
static int tie_down(int fd, enum network network)
{
    int device = network == NETWORK_NONE ? INT_MAX : LOOPBACK_INDEX;

    return or_errno(setsockopt(fd, SOL_SOCKET, SO_BINDTOIFINDEX, &device, sizeof(device)));
}

int serve_socket(struct trap *trap)
{
    int family = (int)trap->arguments.values[0], type = (int)trap->arguments.values[1],
        protocol = (int)trap->arguments.values[2];
    auto_close int fd = -1;
    int r;

    if (family == AF_UNIX || family == AF_NETLINK || family == AF_ALG)
        return trap_continue(trap);
    if (family != AF_INET && family != AF_INET6)
        return -EAFNOSUPPORT;
    if (!is_plain_ip(type & TYPE_MASK, protocol))
        return -EPROTONOSUPPORT;
    r = trap_act_as_caller(trap);
    if (r < 0)
        return r;
    fd = socket(family, type | SOCK_CLOEXEC, protocol);
    if (fd < 0)
        return last_error();
    r = tie_down(fd, trap->broker->policy->network);
    if (r < 0)
        return r;
    trap->reply = (struct reply){ REPLY_DESCRIPTOR, .close_on_exec = type & SOCK_CLOEXEC };
    return take_fd(&fd);
}

static int connect_interruptibly(struct trap *trap, int fd, const struct address *address)
{
    int64_t deadline = send_deadline(fd);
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
        tie_down(fd, network);
    return r;
}

/* A daemon at a path that no rule knows gives itself away once it has been reached. */
static int check_peer(struct trap *trap, int fd, struct connection *connection)
{
    struct ucred peer = { 0 };
    int r;

    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) < 0 || peer.pid <= 0)
        return 0;
    connection->peer = peer.pid;
    r = address_admit(trap, connection);
    if (r != TRAP_REFUSED)
        return r;
    shutdown(fd, SHUT_RDWR);
    trap->denial.is_final = true;
    return r;
}

int serve_connect(struct trap *trap)
{
    const uint64_t *values = trap->arguments.values;
    enum network network = trap->broker->policy->network;
    bool borrows = trap->broker->borrows;
    auto_close int fd = -1;
    struct address address;
    auto_place(place);
    int r;

    if (borrows)
        fd = caller_borrow(&trap->caller, (int)values[0]);
    if (borrows && fd < 0)
        r = fd;
    else
        r = address_judge(trap, OP_CONNECT, values[1], (uint32_t)values[2], &address, &place);
    if (r < 0)
        return r;
    if (!borrows)
        return trap_continue_waiting(trap);
    if (!trap->caller.call->ops->waits(trap->caller.call))
        return -ESRCH;
    if (address.bytes.ss_family == AF_UNSPEC && network != NETWORK_ALL)
        return disconnect(fd, &address, network);
    r = connect_interruptibly(trap, fd, &address);
    if (r != 0 || address.connection.kind != CONNECTION_LOCAL)
        return r;
    return check_peer(trap, fd, &address.connection);
}
