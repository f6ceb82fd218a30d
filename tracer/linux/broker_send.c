/*
 * Sends where the network is limited. sendmsg() keeps its address in memory, and a descriptor can be swapped for
 * another, so the broker makes the call. But the receiver of a local message can see who sent it. Such a call goes on
 * with MSG_PROBE, which a local socket passes over, and under which a UDP socket in its place would send nothing.
 */
#include <signal.h>
#include <sys/uio.h>

#include "base/clock.h"
#include "base/os/ticker.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/memory.h"
#include "tracer/linux/socket_address.h"

#define MAX_MESSAGE (16 << 20)
#define MAX_CONTROL 20480
#define MAX_RIGHTS 253

struct message_copy {
    char *data, *control;
    size_t size;
    int rights[MAX_RIGHTS];
    size_t right_count;
};

/* One pass over a call's messages. */
struct sending {
    struct caller_socket *socket;
    bool only_judges; /* so nothing is sent */
};

static void parcel_free(struct message_copy *copy)
{
    free(copy->data);
    free(copy->control);
    while (copy->right_count)
        close(copy->rights[--copy->right_count]);
}

static int gather(const struct caller *caller, const struct iovec *pieces, size_t count, struct message_copy *copy)
{
    size_t total = 0;

    for (size_t i = 0; i < count; i++)
        total += SMALLER(pieces[i].iov_len, MAX_MESSAGE - total);
    copy->data = malloc(total + 1);
    if (!copy->data)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        size_t size = SMALLER(pieces[i].iov_len, total - copy->size);
        int r = caller_read(caller, (uintptr_t)pieces[i].iov_base, copy->data + copy->size, size);

        if (r < 0)
            return r;
        copy->size += size;
    }
    return 0;
}

static int borrow_rights(struct trap *trap, struct cmsghdr *header, struct message_copy *copy)
{
    int *fds = (int *)CMSG_DATA(header);

    for (size_t i = 0; i < (header->cmsg_len - CMSG_LEN(0)) / sizeof(int); i++) {
        int fd;

        if (copy->right_count < MAX_RIGHTS)
            fd = caller_borrow(&trap->caller, fds[i]);
        else
            fd = -EINVAL;
        if (fd < 0)
            return fd;
        fds[i] = copy->rights[copy->right_count++] = fd;
    }
    return 0;
}

/* The kernel would let the broker claim ids that the caller has given up. */
static int vouch_for_caller(struct trap *trap, struct cmsghdr *header)
{
    int r = trap_act_as_caller(trap);

    *(struct ucred *)CMSG_DATA(header) = (struct ucred){ getpid(), geteuid(), getegid() };
    trap_act_as_supervisor(trap);
    return r;
}

static bool gives_route(const struct cmsghdr *header)
{
    if (header->cmsg_level == SOL_IPV6)
        return header->cmsg_type == IPV6_RTHDR || header->cmsg_type == IPV6_2292RTHDR;
    return header->cmsg_level == SOL_IP && header->cmsg_type == IP_RETOPTS;
}

/* 0 if it names none. */
static unsigned device_of(const struct cmsghdr *header)
{
    int level = header->cmsg_level, type = header->cmsg_type;

    if (level == SOL_IP && type == IP_PKTINFO && header->cmsg_len >= CMSG_LEN(sizeof(struct in_pktinfo)))
        return (unsigned)((const struct in_pktinfo *)CMSG_DATA(header))->ipi_ifindex;
    if (level == SOL_IPV6 && (type == IPV6_PKTINFO || type == IPV6_2292PKTINFO) &&
        header->cmsg_len >= CMSG_LEN(sizeof(struct in6_pktinfo)))
        return ((const struct in6_pktinfo *)CMSG_DATA(header))->ipi6_ifindex;
    return 0;
}

static bool may_leave_machine(const struct broker *broker, const struct msghdr *message)
{
    struct endpoint to;

    return !broker->ties_sockets && message->msg_name && endpoint_from_socket_address(message->msg_name, &to) &&
           !ip_is_loopback(&to.ip);
}

/* A route, or a device that overrides the socket's own, would take even a loopback address off the machine. */
static bool steers(const struct broker *broker, const struct msghdr *message, const struct cmsghdr *header)
{
    return gives_route(header) || (device_of(header) > LOOPBACK_INDEX && !may_leave_machine(broker, message));
}

/* It walks the headers exactly as the kernel will, or one could name the supervisor's own descriptors. */
static int translate_control(struct trap *trap, struct msghdr *message, struct message_copy *copy)
{
    size_t size = message->msg_controllen;
    int r;

    if (size > MAX_CONTROL)
        return -ENOBUFS;
    copy->control = malloc(size + 1);
    if (!copy->control)
        return -ENOBUFS;
    r = caller_read(&trap->caller, (uintptr_t)message->msg_control, copy->control, size);
    message->msg_control = copy->control;
    for (size_t at = 0; r == 0 && at + sizeof(struct cmsghdr) <= size;) {
        struct cmsghdr *header = (struct cmsghdr *)(copy->control + at);
        int level = header->cmsg_level, type = header->cmsg_type;

        if (header->cmsg_len < CMSG_LEN(0) || header->cmsg_len > size - at)
            return -EINVAL;
        if (level == SOL_SOCKET && type == SCM_RIGHTS)
            r = borrow_rights(trap, header, copy);
        else if (level == SOL_SOCKET && type == SCM_CREDENTIALS && header->cmsg_len == CMSG_LEN(sizeof(struct ucred)))
            r = vouch_for_caller(trap, header);
        else if (steers(trap->broker, message, header))
            r = -EPERM;
        at += CMSG_ALIGN(header->cmsg_len);
    }
    return r;
}

/* A tick cuts a blocking send short, and the rest follows. */
static int send_interruptibly(struct trap *trap, int fd, struct msghdr message, const struct message_copy *copy,
                              int flags)
{
    bool blocking = socket_blocks(fd, flags);
    int64_t deadline = socket_deadline(fd, SO_SNDTIMEO);
    size_t done = 0;
    timer_t ticker;
    int r = ticker_start(&ticker, CALLER_POLL_MS);

    if (r < 0)
        return r;
    do {
        message.msg_iov = &(struct iovec){ copy->data + done, copy->size - done };
        message.msg_iovlen = 1;
        r = or_errno(sendmsg(fd, &message, (flags | MSG_NOSIGNAL) & ~MSG_ZEROCOPY));
        if (r > 0)
            message = (struct msghdr){ 0 };
        done += (size_t)LARGER(r, 0);
    } while (blocking && (r == -EINTR || (r > 0 && done < copy->size)) && ms_until(deadline) != 0 &&
             caller_interrupted(&trap->caller, false) == 0);
    ticker_stop(ticker);
    if (r == -EPIPE && !done && !(flags & MSG_NOSIGNAL))
        tgkill(caller_pid(&trap->caller), trap->caller.tid, SIGPIPE);
    if (done)
        return (int)done;
    if (r != -EINTR)
        return r;
    return trap->caller.interruption ? trap->caller.interruption : -EAGAIN;
}

/* `message` has the caller's pointers, but for `pieces`. */
static int send_one(struct trap *trap, struct msghdr message, const struct iovec *pieces, int flags,
                    struct sending sending)
{
    CLEANUP(parcel_free) struct message_copy copy = { 0 };
    const struct named_address named = { OP_SEND, sending.socket, (uintptr_t)message.msg_name, message.msg_namelen };
    struct address address;
    auto_place(place);
    int r = 0;

    if (message.msg_name && message.msg_namelen) {
        r = address_judge(trap, &named, &address, &place);
        message.msg_name = &address.bytes;
        message.msg_namelen = address.length;
    } else {
        message.msg_name = NULL;
    }
    if (r < 0 || sending.only_judges)
        return r;
    trap_act_as_supervisor(trap);
    r = gather(&trap->caller, pieces, message.msg_iovlen, &copy);
    if (r < 0)
        return r;
    r = translate_control(trap, &message, &copy);
    if (r < 0)
        return r;
    if (!trap->caller.call->ops->waits(trap->caller.call))
        return -ESRCH;
    r = trap_act_as_caller(trap);
    if (r < 0)
        return r;
    return send_interruptibly(trap, sending.socket->fd, message, &copy, flags);
}

static int send_message_at(struct trap *trap, uint64_t pointer, int flags, struct sending sending)
{
    struct iovec pieces[UIO_MAXIOV] = { 0 };
    struct msghdr message;
    int r = caller_read(&trap->caller, pointer, &message, sizeof(message));

    if (r < 0)
        return r;
    if (message.msg_iovlen > COUNT(pieces))
        return -EMSGSIZE;
    if (!sending.only_judges)
        r = caller_read(&trap->caller, (uintptr_t)message.msg_iov, pieces, message.msg_iovlen * sizeof(*pieces));
    if (r < 0)
        return r;
    return send_one(trap, message, pieces, flags, sending);
}

static int send_to(struct trap *trap, struct sending sending)
{
    const uint64_t *values = trap->arguments.values;
    struct msghdr message = { (void *)(uintptr_t)values[4], (socklen_t)values[5], .msg_iovlen = 1 };
    struct iovec piece = { (void *)(uintptr_t)values[1], values[2] };

    return send_one(trap, message, &piece, (int)values[3], sending);
}

static int send_message(struct trap *trap, struct sending sending)
{
    return send_message_at(trap, trap->arguments.values[1], (int)trap->arguments.values[2], sending);
}

static int send_messages(struct trap *trap, struct sending sending)
{
    const uint64_t *values = trap->arguments.values;
    int sent = 0;

    for (; (uint32_t)sent < (uint32_t)values[2] && sent < UIO_MAXIOV; sent++) {
        uint64_t at = values[1] + (size_t)sent * sizeof(struct mmsghdr);
        int r = send_message_at(trap, at, (int)values[3], sending);

        if (r < 0 && sent && !sending.only_judges)
            return sent;
        if (r < 0)
            return r;
        if (!sending.only_judges)
            memory_write(trap->caller.tid, at + offsetof(struct mmsghdr, msg_len), &r, sizeof(r));
    }
    return sent;
}

typedef int sender(struct trap *trap, struct sending sending);

static int send_for_caller(struct trap *trap, sender *send, struct caller_socket *socket, uint32_t flags)
{
    int r;

    if (socket->fd < 0)
        return caller_socket_refuse(trap);
    r = send(trap, (struct sending){ .socket = socket });
    if ((flags & MSG_FASTOPEN) && (r >= 0 || r == -EINPROGRESS))
        caller_socket_let_go(trap, socket);
    return r;
}

/* Of the sockets that the broker has no copy of, all but a UDP or ping socket pass over MSG_PROBE. */
static bool sends_despite_probe(const struct trap *trap, const struct caller_socket *socket)
{
    if (socket->fd >= 0)
        return socket->domain == AF_UNIX;
    return !caller_socket_has_protocol(trap, "UDP") && !caller_socket_has_protocol(trap, "PING");
}

/* `position` is that of the call's flags. */
static int serve_send(struct trap *trap, sender *send, unsigned position)
{
    const struct call *call = trap->caller.call;
    uint32_t flags = (uint32_t)call->args[position];
    auto_caller_socket(socket);
    const struct sending judging = { .socket = &socket, .only_judges = true };
    int r;

    if (!broker_has_sockets(trap->broker)) {
        r = send(trap, judging);
        if (r < 0)
            return r;
        return trap_continue_waiting(trap);
    }
    r = caller_socket_open(trap, &socket);
    if (r < 0)
        return r;
    /* A TCP socket takes an address only along with MSG_FASTOPEN, which would connect it. */
    if ((flags & MSG_FASTOPEN) || !sends_despite_probe(trap, &socket))
        return send_for_caller(trap, send, &socket, flags);
    if (flags & MSG_PROBE)
        return trap_continue_waiting(trap);
    r = send(trap, judging);
    if (r < 0)
        return r;
    /* The flag cannot be added to the call of a thread that a debugger traces. */
    if (call->ops->add_flags(call, (struct added_flags){ .position = position, .bits = MSG_PROBE }) < 0)
        return send_for_caller(trap, send, &socket, flags);
    trap->reply.kind = REPLY_WITH_FLAGS;
    return 0;
}

int serve_send_to(struct trap *trap)
{
    return serve_send(trap, send_to, 3);
}

int serve_send_message(struct trap *trap)
{
    return serve_send(trap, send_message, 2);
}

int serve_send_messages(struct trap *trap)
{
    return serve_send(trap, send_messages, 3);
}
