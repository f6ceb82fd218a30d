/*
 * Tells a caller the peer that it has named, on a socket that the broker has led elsewhere. musl and c-ares drop a
 * reply that comes from another address than their name server's, and an FTP client connects to its peer again. Nothing
 * is refused here, so on any other socket the call goes on.
 */
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/uio.h>

#include "base/clock.h"
#include "tracer/linux/caller_socket.h"
#include "tracer/linux/memory.h"
#include "tracer/linux/tcp_state.h"

#define MAX_DATAGRAM 65536
#define MAX_CONTROL 1024

/* Where the caller wants an address, and where it keeps that room's size. */
struct address_room {
    uint64_t address, length;
};

struct datagram {
    char *data;
    size_t length; /* of what was received into it */
    struct sockaddr_storage source;
    _Alignas(struct cmsghdr) char control[MAX_CONTROL];
    struct msghdr message;
};

static void datagram_free(struct datagram *datagram)
{
    free(datagram->data);
}

static bool open_redirected(struct trap *trap, struct caller_socket *socket, struct redirection *ret_latest)
{
    struct redirections *all = &trap->broker->redirections;

    return all->has_any && caller_socket_open(trap, socket) == 0 &&
           redirections_find(all, socket->inode, NULL, ret_latest);
}

static int write_endpoint(const struct trap *trap, struct address_room room, const struct endpoint *endpoint,
                          bool is_ipv6)
{
    struct sockaddr_storage address;
    socklen_t length = endpoint_to_socket_address(endpoint, is_ipv6 ? AF_INET6 : AF_INET, &address);
    int size, r;

    if (!room.address)
        return 0;
    r = caller_read(&trap->caller, room.length, &size, sizeof(size));
    if (r < 0)
        return r;
    if (size < 0)
        return -EINVAL;
    r = memory_write(trap->caller.tid, room.address, &address, SMALLER((socklen_t)size, length));
    if (r < 0)
        return r;
    return memory_write(trap->caller.tid, room.length, &length, sizeof(length));
}

static int write_peer(struct trap *trap, const struct caller_socket *socket, const struct sockaddr_storage *peer,
                      struct address_room room)
{
    struct redirection redirection;
    struct endpoint endpoint;

    if (!endpoint_from_socket_address(peer, &endpoint))
        return 0;
    if (redirections_find(&trap->broker->redirections, socket->inode, &endpoint, &redirection))
        endpoint = redirection.named;
    return write_endpoint(trap, room, &endpoint, socket->domain == AF_INET6);
}

int serve_peer_name(struct trap *trap)
{
    const struct address_room room = { trap->arguments.values[1], trap->arguments.values[2] };
    struct sockaddr_storage peer = { 0 };
    struct redirection latest;
    auto_caller_socket(socket);
    int state;

    if (!room.address || !open_redirected(trap, &socket, &latest))
        return trap_continue(trap);
    if (socket.fd >= 0) {
        if (getpeername(socket.fd, (struct sockaddr *)&peer, &(socklen_t){ sizeof(peer) }) < 0)
            return last_error();
        return write_peer(trap, &socket, &peer, room);
    }
    state = tcp_connection_state(socket.inode, &latest.own, &latest.used);
    if (state == TCP_CLOSE || state == TCP_SYN_SENT)
        return trap_continue(trap);
    return write_endpoint(trap, room, &latest.named, latest.is_ipv6);
}

static int receive_interruptibly(struct trap *trap, int fd, struct msghdr *message, int flags)
{
    const struct call *call = trap->caller.call;
    int r = or_errno(recvmsg(fd, message, flags | MSG_DONTWAIT));
    int64_t deadline;

    if (r != -EAGAIN || !socket_blocks(fd, flags))
        return r;
    deadline = socket_deadline(fd, SO_RCVTIMEO);
    call->ops->blocks(call);
    while (r == -EAGAIN && ms_until(deadline) != 0) {
        struct pollfd state = { .fd = fd, .events = POLLIN | POLLRDHUP };

        poll(&state, 1, ms_until(SMALLER(deadline, now_ms() + CALLER_POLL_MS)));
        if (caller_interrupted(&trap->caller, false) < 0)
            return trap->caller.interruption;
        r = or_errno(recvmsg(fd, message, flags | MSG_DONTWAIT));
        /* Only a receive that waits is told of a shutdown. */
        if (r == -EAGAIN && (state.revents & POLLRDHUP))
            return 0;
    }
    return r;
}

/* `theirs` has the caller's pointers, but for `pieces`. Returns the call's result. */
static int receive(struct trap *trap, int fd, const struct msghdr *theirs, const struct iovec *pieces, int flags,
                   struct datagram *datagram)
{
    struct iovec whole = { 0 };
    size_t done = 0;
    int received;

    for (size_t i = 0; i < theirs->msg_iovlen; i++)
        whole.iov_len += SMALLER(pieces[i].iov_len, MAX_DATAGRAM - whole.iov_len);
    whole.iov_base = datagram->data = malloc(whole.iov_len + 1);
    if (!datagram->data)
        return -ENOMEM;
    datagram->message = (struct msghdr){ .msg_name = &datagram->source,
                                         .msg_namelen = sizeof(datagram->source),
                                         .msg_iov = &whole,
                                         .msg_iovlen = 1,
                                         .msg_control = datagram->control,
                                         .msg_controllen = SMALLER(theirs->msg_controllen, MAX_CONTROL) };
    received = receive_interruptibly(trap, fd, &datagram->message, flags);
    datagram->message.msg_iov = NULL;
    if (received < 0)
        return received;
    if (!trap->caller.call->ops->waits(trap->caller.call))
        return -ESRCH;
    datagram->length = SMALLER((size_t)received, whole.iov_len);
    for (size_t i = 0; done < datagram->length; i++) {
        size_t size = SMALLER(pieces[i].iov_len, datagram->length - done);
        int r = memory_write(trap->caller.tid, (uintptr_t)pieces[i].iov_base, datagram->data + done, size);

        if (r < 0)
            return r;
        done += size;
    }
    return received;
}

static bool open_datagram_socket(struct trap *trap, struct caller_socket *socket)
{
    struct redirection latest;

    return open_redirected(trap, socket, &latest) && is_internet_family(socket->domain) && socket->type == SOCK_DGRAM;
}

int serve_receive_from(struct trap *trap)
{
    const uint64_t *values = trap->arguments.values;
    const struct iovec piece = { (void *)(uintptr_t)values[1], values[2] };
    CLEANUP(datagram_free) struct datagram datagram = { 0 };
    int flags = (int)values[3], received, r;
    auto_caller_socket(socket);

    if ((flags & MSG_ERRQUEUE) || !open_datagram_socket(trap, &socket))
        return trap_continue_waiting(trap);
    received = receive(trap, socket.fd, &(struct msghdr){ .msg_iovlen = 1 }, &piece, flags, &datagram);
    if (received < 0)
        return received;
    r = write_peer(trap, &socket, &datagram.source, (struct address_room){ values[4], values[5] });
    if (r < 0)
        return r;
    return received;
}

static int write_control(const struct trap *trap, uint64_t pointer, const struct msghdr *theirs,
                         const struct datagram *datagram)
{
    const struct msghdr *ours = &datagram->message;
    pid_t tid = trap->caller.tid;
    int r = memory_write(tid, (uintptr_t)theirs->msg_control, datagram->control, ours->msg_controllen);

    if (r < 0)
        return r;
    r = memory_write(tid, pointer + offsetof(struct msghdr, msg_controllen), &ours->msg_controllen,
                     sizeof(ours->msg_controllen));
    if (r < 0)
        return r;
    return memory_write(tid, pointer + offsetof(struct msghdr, msg_flags), &ours->msg_flags, sizeof(ours->msg_flags));
}

int serve_receive_message(struct trap *trap)
{
    uint64_t pointer = trap->arguments.values[1];
    CLEANUP(datagram_free) struct datagram datagram = { 0 };
    struct address_room room = { .length = pointer + offsetof(struct msghdr, msg_namelen) };
    struct iovec pieces[UIO_MAXIOV];
    auto_caller_socket(socket);
    struct msghdr theirs;
    int received, r;

    if (!open_datagram_socket(trap, &socket) || caller_read(&trap->caller, pointer, &theirs, sizeof(theirs)) < 0 ||
        !theirs.msg_name || theirs.msg_iovlen > COUNT(pieces))
        return trap_continue_waiting(trap);
    r = caller_read(&trap->caller, (uintptr_t)theirs.msg_iov, pieces, theirs.msg_iovlen * sizeof(*pieces));
    if (r < 0)
        return r;
    received = receive(trap, socket.fd, &theirs, pieces, 0, &datagram);
    if (received < 0)
        return received;
    room.address = (uintptr_t)theirs.msg_name;
    r = write_peer(trap, &socket, &datagram.source, room);
    if (r < 0)
        return r;
    r = write_control(trap, pointer, &theirs, &datagram);
    if (r < 0)
        return r;
    return received;
}
