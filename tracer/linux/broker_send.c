/*
 * Sends where the network is limited. sendmsg() keeps its address in memory, and a descriptor can be swapped for
 * another, so the broker makes the call. But the receiver of a local message can see who sent it. Such a call goes on
 * with MSG_PROBE, which a local socket passes over, and under which a UDP socket in its place would send nothing.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/uio.h>

#include "base/clock.h"
#include "base/os/ticker.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/address.h"
#include "tracer/linux/memory.h"

#define MAX_MESSAGE (16 << 20)
#define MAX_CONTROL 20480
#define MAX_RIGHTS 253

struct parcel {
    char *data, *control;
    size_t size;
    int rights[MAX_RIGHTS];
    size_t right_count;
};

static void parcel_free(struct parcel *parcel)
{
    free(parcel->data);
    free(parcel->control);
    while (parcel->right_count)
        close(parcel->rights[--parcel->right_count]);
}

static int gather(const struct caller *caller, const struct iovec *pieces, size_t count, struct parcel *parcel)
{
    size_t total = 0;

    for (size_t i = 0; i < count; i++)
        total += SMALLER(pieces[i].iov_len, MAX_MESSAGE - total);
    parcel->data = malloc(total + 1);
    if (!parcel->data)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        size_t size = SMALLER(pieces[i].iov_len, total - parcel->size);
        int r = caller_read(caller, (uintptr_t)pieces[i].iov_base, parcel->data + parcel->size, size);

        if (r < 0)
            return r;
        parcel->size += size;
    }
    return 0;
}

static int borrow_rights(struct job *job, struct cmsghdr *header, struct parcel *parcel)
{
    int *fds = (int *)CMSG_DATA(header);

    for (size_t i = 0; i < (header->cmsg_len - CMSG_LEN(0)) / sizeof(int); i++) {
        int fd;

        if (parcel->right_count < MAX_RIGHTS)
            fd = caller_borrow(&job->caller, fds[i]);
        else
            fd = -EINVAL;
        if (fd < 0)
            return fd;
        fds[i] = parcel->rights[parcel->right_count++] = fd;
    }
    return 0;
}

/* The kernel would let the broker claim ids that the caller has given up. */
static int vouch_for_caller(struct job *job, struct cmsghdr *header)
{
    int r = job_act_as_caller(job);

    *(struct ucred *)CMSG_DATA(header) = (struct ucred){ getpid(), geteuid(), getegid() };
    job_act_as_supervisor(job);
    return r;
}

/* A route, or a device that overrides the socket's own, would take even a loopback address off the machine. */
static bool steers(const struct cmsghdr *header)
{
    int type = header->cmsg_type;

    if (header->cmsg_level == SOL_IPV6)
        return type == IPV6_RTHDR || type == IPV6_2292RTHDR;
    if (header->cmsg_level == SOL_IP && type == IP_PKTINFO && header->cmsg_len >= CMSG_LEN(sizeof(struct in_pktinfo)))
        return (unsigned)((const struct in_pktinfo *)CMSG_DATA(header))->ipi_ifindex > LOOPBACK_INDEX;
    return header->cmsg_level == SOL_IP && type == IP_RETOPTS;
}

/* It walks the headers exactly as the kernel will, or one could name the supervisor's own descriptors. */
static int translate_control(struct job *job, struct msghdr *message, struct parcel *parcel)
{
    size_t size = message->msg_controllen;
    int r;

    if (size > MAX_CONTROL)
        return -ENOBUFS;
    parcel->control = malloc(size + 1);
    if (!parcel->control)
        return -ENOBUFS;
    r = caller_read(&job->caller, (uintptr_t)message->msg_control, parcel->control, size);
    message->msg_control = parcel->control;
    for (size_t at = 0; r == 0 && at + sizeof(struct cmsghdr) <= size;) {
        struct cmsghdr *header = (struct cmsghdr *)(parcel->control + at);
        int level = header->cmsg_level, type = header->cmsg_type;

        if (header->cmsg_len < CMSG_LEN(0) || header->cmsg_len > size - at)
            return -EINVAL;
        if (level == SOL_SOCKET && type == SCM_RIGHTS)
            r = borrow_rights(job, header, parcel);
        else if (level == SOL_SOCKET && type == SCM_CREDENTIALS && header->cmsg_len == CMSG_LEN(sizeof(struct ucred)))
            r = vouch_for_caller(job, header);
        else if (steers(header))
            r = -EPERM;
        at += CMSG_ALIGN(header->cmsg_len);
    }
    return r;
}

/* A tick cuts a blocking send short, and the rest follows. */
static int send_patiently(struct job *job, int fd, struct msghdr message, const struct parcel *parcel, int flags)
{
    bool blocking = !(flags & MSG_DONTWAIT) && !(fcntl(fd, F_GETFL) & O_NONBLOCK);
    int64_t deadline = send_deadline(fd);
    size_t done = 0;
    timer_t ticker;
    int r = ticker_start(&ticker, CALLER_POLL_MS);

    if (r < 0)
        return r;
    do {
        message.msg_iov = &(struct iovec){ parcel->data + done, parcel->size - done };
        message.msg_iovlen = 1;
        r = or_errno(sendmsg(fd, &message, (flags | MSG_NOSIGNAL) & ~MSG_ZEROCOPY));
        if (r > 0)
            message = (struct msghdr){ 0 };
        done += (size_t)LARGER(r, 0);
    } while (blocking && (r == -EINTR || (r > 0 && done < parcel->size)) && ms_until(deadline) != 0 &&
             caller_interrupted(&job->caller, false) == 0);
    ticker_stop(ticker);
    if (r == -EPIPE && !done && !(flags & MSG_NOSIGNAL))
        tgkill(caller_pid(&job->caller), job->caller.tid, SIGPIPE);
    if (done)
        return (int)done;
    if (r != -EINTR)
        return r;
    return job->caller.interruption ? job->caller.interruption : -EAGAIN;
}

/* `message` has the caller's pointers, but for `pieces`. With `only_judge`, nothing is sent. */
static int send_one(struct job *job, struct msghdr message, const struct iovec *pieces, int flags, bool only_judge)
{
    CLEANUP(parcel_free) struct parcel parcel = { 0 };
    auto_close int fd = -1;
    struct address address;
    auto_place(place);
    int r = 0;

    if (message.msg_name && message.msg_namelen) {
        r = address_judge(job, OP_SEND, (uintptr_t)message.msg_name, message.msg_namelen, &address, &place);
        message.msg_name = &address.bytes;
        message.msg_namelen = address.length;
    } else {
        message.msg_name = NULL;
    }
    if (r < 0 || only_judge)
        return r;
    job_act_as_supervisor(job);
    fd = caller_borrow(&job->caller, (int)job->request.values[0]);
    if (fd < 0)
        return fd;
    r = gather(&job->caller, pieces, message.msg_iovlen, &parcel);
    if (r < 0)
        return r;
    r = translate_control(job, &message, &parcel);
    if (r < 0)
        return r;
    if (!job->caller.call->ops->waits(job->caller.call))
        return -ESRCH;
    r = job_act_as_caller(job);
    if (r < 0)
        return r;
    return send_patiently(job, fd, message, &parcel, flags);
}

static int send_message_at(struct job *job, uint64_t pointer, int flags, bool only_judge)
{
    struct iovec pieces[UIO_MAXIOV] = { 0 };
    struct msghdr message;
    int r = caller_read(&job->caller, pointer, &message, sizeof(message));

    if (r < 0)
        return r;
    if (message.msg_iovlen > COUNT(pieces))
        r = -EMSGSIZE;
    if (r < 0)
        return r;
    if (!only_judge)
        r = caller_read(&job->caller, (uintptr_t)message.msg_iov, pieces, message.msg_iovlen * sizeof(*pieces));
    if (r < 0)
        return r;
    return send_one(job, message, pieces, flags, only_judge);
}

static int send_to(struct job *job, bool only_judge)
{
    const uint64_t *values = job->request.values;
    struct msghdr message = { (void *)(uintptr_t)values[4], (socklen_t)values[5], .msg_iovlen = 1 };
    struct iovec piece = { (void *)(uintptr_t)values[1], values[2] };

    return send_one(job, message, &piece, (int)values[3], only_judge);
}

static int send_message(struct job *job, bool only_judge)
{
    return send_message_at(job, job->request.values[1], (int)job->request.values[2], only_judge);
}

static int send_messages(struct job *job, bool only_judge)
{
    const uint64_t *values = job->request.values;
    int sent = 0;

    for (; (uint32_t)sent < (uint32_t)values[2] && sent < UIO_MAXIOV; sent++) {
        uint64_t at = values[1] + (size_t)sent * sizeof(struct mmsghdr);
        int r = send_message_at(job, at, (int)values[3], only_judge);

        if (r < 0 && sent && !only_judge)
            return sent;
        if (r < 0)
            return r;
        if (!only_judge)
            memory_write(job->caller.tid, at + offsetof(struct mmsghdr, msg_len), &r, sizeof(r));
    }
    return sent;
}

static bool is_local_socket(struct job *job)
{
    auto_close int fd = caller_borrow(&job->caller, (int)job->request.values[0]);
    int domain;

    return getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){ sizeof(domain) }) == 0 && domain == AF_UNIX;
}

/* `position` is that of the call's flags. */
static int serve_send(struct job *job, int (*send)(struct job *job, bool only_judge), unsigned position)
{
    const struct call *call = job->caller.call;
    uint32_t flags = (uint32_t)call->args[position];
    int r;

    if (!job->broker->borrows) {
        r = send(job, true);
        if (r < 0)
            return r;
        return job_continue_waiting(job);
    }
    /* A TCP socket takes an address only along with MSG_FASTOPEN, which would connect it. */
    if ((flags & MSG_FASTOPEN) || !is_local_socket(job))
        return send(job, false);
    if (flags & MSG_PROBE)
        return job_continue_waiting(job);
    r = send(job, true);
    if (r < 0)
        return r;
    /* The flag cannot be added to the call of a thread that a debugger traces. */
    if (call->ops->add_flags(call, (struct added_flags){ .position = position, .bits = MSG_PROBE }) < 0)
        return send(job, false);
    job->reply.kind = REPLY_WITH_FLAGS;
    return 0;
}

int serve_send_to(struct job *job)
{
    return serve_send(job, send_to, 3);
}

int serve_send_message(struct job *job)
{
    return serve_send(job, send_message, 2);
}

int serve_send_messages(struct job *job)
{
    return serve_send(job, send_messages, 3);
}
