#include "tracer/linux/woken_call.h"

#include <limits.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/os/linux/proc.h"
#include "base/text.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/abi/syscall_table.h"
#include "tracer/linux/memory.h"

#define LONGEST_SECONDS (24 * 3600)
/* The kernel moves no more in one call. */
#define MAX_TRANSFER 0x7ffff000L

/* How a call's second argument gives its bytes. */
enum layout { NO_TRANSFER, IN_BUFFER, IN_VECTOR, IN_MESSAGE };

/* How the fourth argument of an event loop's wait gives the time of its next timer. */
enum timer { NO_TIMER, TIMER_IN_MILLISECONDS, TIMER_IN_TIMESPEC };

static const struct woken_row {
    int nr;
    uint8_t timespec;  /* the argument that has its time limit */
    int socket_option; /* or the socket's option that has it */
    int on_time_out;   /* an errno, or 0 */
    enum layout layout;
    int rest; /* the call that moves the rest */
    uint8_t flags;
    enum timer timer;
} rows[] = {
#ifdef SYS_epoll_wait
    { SYS_epoll_wait, .timer = TIMER_IN_MILLISECONDS },
#endif
    { SYS_epoll_pwait, .timer = TIMER_IN_MILLISECONDS },
    { SYS_epoll_pwait2, .timer = TIMER_IN_TIMESPEC },
    { SYS_io_getevents, .timespec = ARG(4) },
    { SYS_rt_sigtimedwait, .timespec = ARG(2), .on_time_out = EAGAIN },
    { SYS_semop },
    { SYS_semtimedop, .timespec = ARG(3), .on_time_out = EAGAIN },
    { SYS_accept, .socket_option = SO_RCVTIMEO, EAGAIN },
    { SYS_accept4, .socket_option = SO_RCVTIMEO, EAGAIN },
    { SYS_read, .socket_option = SO_RCVTIMEO, EAGAIN },
    { SYS_readv, .socket_option = SO_RCVTIMEO, EAGAIN },
    { SYS_recvfrom, .socket_option = SO_RCVTIMEO, EAGAIN, IN_BUFFER, SYS_recvfrom, ARG(3) },
    { SYS_recvmsg, .socket_option = SO_RCVTIMEO, EAGAIN, IN_MESSAGE, SYS_recvfrom, ARG(2) },
    { SYS_recvmmsg, .socket_option = SO_RCVTIMEO, EAGAIN },
    { SYS_write, .socket_option = SO_SNDTIMEO, EAGAIN, IN_BUFFER, SYS_write },
    { SYS_writev, .socket_option = SO_SNDTIMEO, EAGAIN, IN_VECTOR, SYS_write },
    { SYS_sendto, .socket_option = SO_SNDTIMEO, EAGAIN, IN_BUFFER, SYS_sendto, ARG(3) },
    { SYS_sendmsg, .socket_option = SO_SNDTIMEO, EAGAIN, IN_MESSAGE, SYS_sendto, ARG(2) },
    { SYS_sendmmsg, .socket_option = SO_SNDTIMEO, EAGAIN },
};

static const struct woken_row *row_for(int nr)
{
    for (size_t i = 0; i < COUNT(rows); i++)
        if (rows[i].nr == nr)
            return &rows[i];
    return NULL;
}

/* An event loop takes EINTR in its stride. Made to wait anew, it would fire its timers late. */
bool may_have_been_woken(const struct raw_call *call)
{
    const struct woken_row *row = row_for(call->nr);

    if (!row || (row->timer == TIMER_IN_MILLISECONDS && (int)call->args[3] >= 0))
        return false;
    if (row->timer == TIMER_IN_TIMESPEC && call->args[3])
        return false;
    return call->result == -EINTR || (call->result > 0 && row->layout != NO_TRANSFER);
}

static int in_milliseconds(time_t seconds, long milliseconds)
{
    if (seconds > LONGEST_SECONDS)
        return NO_TIME_LIMIT;
    return (int)(seconds * 1000 + milliseconds);
}

static int socket_time_limit(pid_t tid, int number, int option)
{
    auto_close int fd = process_borrow(tid, number);
    struct timeval limit;

    if (getsockopt(fd, SOL_SOCKET, option, &limit, &(socklen_t){ sizeof(limit) }) < 0 ||
        (!limit.tv_sec && !limit.tv_usec))
        return NO_TIME_LIMIT;
    return in_milliseconds(limit.tv_sec, limit.tv_usec / 1000);
}

struct time_limit time_limit_of(pid_t tid, const struct raw_call *call)
{
    const struct woken_row *row = row_for(call->nr);
    struct time_limit limit = { NO_TIME_LIMIT, call->result > 0 ? call->result : -row->on_time_out };
    struct timespec given;

    if (row->socket_option)
        limit.milliseconds = socket_time_limit(tid, (int)call->args[0], row->socket_option);
    else if (row->timespec && memory_read(tid, call->args[row->timespec - 1], &given, sizeof(given)) == 0)
        limit.milliseconds = in_milliseconds(given.tv_sec, given.tv_nsec / 1000000);
    return limit;
}

/* The name can be had where the descriptor cannot. */
static bool is_stream_socket(const char *path)
{
    char protocol[32] = "";

    return getxattr(path, "system.sockprotoname", protocol, sizeof(protocol) - 1) > 0 &&
           word_in_list(protocol, "TCP TCPv6 UNIX-STREAM");
}

/* The call that moves the rest, or -1. No signal cuts a write to a plain file short, or a datagram's receipt. */
static int call_for_rest(pid_t tid, const struct woken_row *row, int fd, uint32_t flags)
{
    struct stat st;
    char path[64];

    snprintf(path, sizeof(path), "/proc/%d/fd/%d", tid, fd);
    if (row->rest == SYS_recvfrom && (!(flags & MSG_WAITALL) || !is_stream_socket(path)))
        return -1;
    if (row->rest == SYS_recvfrom)
        return SYS_recvfrom;
    if (stat(path, &st) < 0)
        return -1;
    if (S_ISSOCK(st.st_mode))
        return SYS_sendto;
    if (!S_ISFIFO(st.st_mode) && !S_ISCHR(st.st_mode))
        return -1;
    return SYS_write;
}

/* The number of buffers, or 0 if they cannot be read. */
static size_t read_buffers(pid_t tid, const struct woken_row *row, const struct raw_call *call,
                           struct iovec buffers[IOV_MAX])
{
    struct msghdr message = { .msg_iov = (void *)(uintptr_t)call->args[1], .msg_iovlen = call->args[2] };

    if (row->layout == IN_BUFFER) {
        buffers[0] = (struct iovec){ (void *)(uintptr_t)call->args[1], call->args[2] };
        return 1;
    }
    if (row->layout == IN_MESSAGE && memory_read(tid, call->args[1], &message, sizeof(message)) < 0)
        return 0;
    /* The rest would be read without the descriptors that come with it. */
    if (row->rest == SYS_recvfrom && message.msg_control)
        return 0;
    if (message.msg_iovlen > IOV_MAX ||
        memory_read(tid, (uintptr_t)message.msg_iov, buffers, message.msg_iovlen * sizeof(*buffers)) < 0)
        return 0;
    return message.msg_iovlen;
}

bool next_part_of(pid_t tid, const struct raw_call *call, struct raw_call *ret)
{
    const struct woken_row *row = row_for(call->nr);
    uint32_t flags = 0;
    size_t passed = (size_t)call->result, count, index = 0, length;
    struct iovec buffers[IOV_MAX];
    int nr;

    if (row->flags)
        flags = (uint32_t)call->args[row->flags - 1];
    if (call->result >= MAX_TRANSFER || (flags & (MSG_DONTWAIT | MSG_PEEK | MSG_OOB | MSG_ERRQUEUE)))
        return false;
    count = read_buffers(tid, row, call, buffers);
    for (; index < count && passed >= buffers[index].iov_len; index++)
        passed -= buffers[index].iov_len;
    if (index == count)
        return false;
    nr = call_for_rest(tid, row, (int)call->args[0], flags);
    if (nr < 0)
        return false;
    /* A send that has moved some bytes raises no SIGPIPE, and has made its connection. */
    if (nr == SYS_sendto)
        flags = (flags | MSG_NOSIGNAL) & ~(uint32_t)MSG_FASTOPEN;
    length = buffers[index].iov_len - passed;
    if (length > (size_t)(MAX_TRANSFER - call->result))
        length = (size_t)(MAX_TRANSFER - call->result);
    *ret = (struct raw_call){ .nr = nr,
                              .args = { call->args[0], (uintptr_t)buffers[index].iov_base + passed, length, flags },
                              .result = (long)length };
    return true;
}
