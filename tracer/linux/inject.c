#include "tracer/linux/inject.h"

#include <stddef.h>
#include <sys/ptrace.h>

#include "base/cleanup.h"
#include "base/os/linux/proc.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/memory.h"

#define RED_ZONE 128
#define AT(injection, field) ((injection)->scratch + offsetof(struct scratch, field))

enum { STEP_SOCKET, STEP_BIND, STEP_NAME, STEP_RECEIVE, STEP_MOVE, STEP_CLOSE };

static int transfer(const struct injection *injection, struct scratch *bytes, bool write)
{
    int r;

    if (write)
        r = memory_write(injection->tid, injection->scratch, bytes, sizeof(*bytes));
    else
        r = memory_read(injection->tid, injection->scratch, bytes, sizeof(*bytes));
    return r == -EFAULT ? -ENOMEM : r;
}

static bool finish(struct injection *injection)
{
    close_fd(&injection->fd);
    transfer(injection, &injection->covered, true);
    ptrace(PTRACE_SETSIGMASK, injection->tid, sizeof(injection->signal_mask), &injection->signal_mask);
    return false;
}

static bool inject(struct injection *injection, int step, int nr, uint64_t first, uint64_t second, uint64_t third)
{
    memcpy(injection->args, (uint64_t[6]){ first, second, third }, sizeof(injection->args));
    injection->step = step;
    injection->nr = nr;
    return tracee_call(injection->tid, injection->saved, step != STEP_SOCKET, nr, injection->args) == 0 ||
           finish(injection);
}

/* Closes what the tracee is not to keep, one call at a time. */
static bool tidy(struct injection *injection)
{
    int fd;

    if (injection->received >= 0)
        fd = take_fd(&injection->received);
    else
        fd = take_fd(&injection->socket);
    if (fd < 0)
        return finish(injection);
    return inject(injection, STEP_CLOSE, SYS_close, (uint64_t)fd, 0, 0);
}

bool injection_start(struct injection *injection, pid_t tid, const struct user_regs_struct *saved, uint64_t stack,
                     struct replacement what)
{
    struct scratch scratch = { .address.family = AF_UNIX, .address_length = sizeof(scratch.address) };
    uint64_t all = UINT64_MAX;

    *injection = (struct injection){ .tid = tid,
                                     .saved = saved,
                                     .fd = what.fd,
                                     .target = what.target,
                                     .close_on_exec = what.close_on_exec,
                                     .socket = -1,
                                     .received = -1,
                                     .result = -ENOMEM,
                                     .scratch = (stack - RED_ZONE - sizeof(scratch)) & ~15ULL };
    scratch.message.msg_controllen = sizeof(scratch.control);
    /* Unlike process_vm_readv(), a peek grows the stack where that is needed. */
    ptrace(PTRACE_PEEKDATA, tid, injection->scratch, 0);
    scratch.message.msg_control = (void *)(uintptr_t)AT(injection, control);
    if (transfer(injection, &injection->covered, false) < 0 || fstat(injection->fd, &injection->file) < 0 ||
        ptrace(PTRACE_GETSIGMASK, tid, sizeof(injection->signal_mask), &injection->signal_mask) < 0) {
        close_fd(&injection->fd);
        return false;
    }
    if (ptrace(PTRACE_SETSIGMASK, tid, sizeof(all), &all) < 0 || transfer(injection, &scratch, true) < 0)
        return finish(injection);
    return inject(injection, STEP_SOCKET, SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
}

/* A name is known only in its own network namespace. In another, the tracee's socket has to send to itself. */
static int send_from_within(const struct injection *injection, const struct msghdr *message)
{
    auto_close int sender = process_borrow(injection->tid, injection->socket);

    if (sender < 0)
        return sender;
    return or_errno(sendmsg(sender, message, MSG_DONTWAIT | MSG_NOSIGNAL));
}

static int send_descriptor(struct injection *injection)
{
    auto_close int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct scratch scratch;
    struct cmsghdr *header;
    int r;

    if (sender < 0)
        return last_error();
    r = transfer(injection, &scratch, false);
    if (r < 0)
        return r;
    scratch.address.family = AF_UNIX;
    scratch.address.name[0] = '\0';
    scratch.message = (struct msghdr){ &scratch.address, sizeof(scratch.address), .msg_control = scratch.control,
                                       .msg_controllen = sizeof(scratch.control) };
    header = (struct cmsghdr *)scratch.control;
    *header = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
    memcpy(CMSG_DATA(header), &injection->fd, sizeof(int));
    r = or_errno(sendmsg(sender, &scratch.message, MSG_DONTWAIT | MSG_NOSIGNAL));
    if (r != -ECONNREFUSED)
        return r;
    return send_from_within(injection, &scratch.message);
}

/* Anybody could have sent to that socket, so the descriptor must prove to be ours. */
static int check_received(struct injection *injection)
{
    struct scratch scratch;
    struct stat st;
    char path[48];
    int r = transfer(injection, &scratch, false);

    if (r < 0)
        return r;
    if (scratch.message.msg_controllen < CMSG_LEN(sizeof(int)))
        return -EMFILE;
    memcpy(&injection->received, scratch.control + CMSG_LEN(0), sizeof(int));
    snprintf(path, sizeof(path), "/proc/%d/fd/%d", injection->tid, injection->received);
    if (stat(path, &st) != 0 || st.st_dev != injection->file.st_dev || st.st_ino != injection->file.st_ino)
        return -EIO;
    return 0;
}

bool injection_step(struct injection *injection, long outcome)
{
    uint64_t socket = (uint64_t)injection->socket;

    if (outcome >= 0 && injection->step == STEP_NAME)
        outcome = send_descriptor(injection);
    if (outcome >= 0 && injection->step == STEP_RECEIVE)
        outcome = check_received(injection);
    if (outcome < 0 && injection->step != STEP_CLOSE) {
        injection->result = (int)outcome;
        return tidy(injection);
    }
    switch (injection->step) {
    case STEP_SOCKET:
        injection->socket = (int)outcome;
        return inject(injection, STEP_BIND, SYS_bind, (uint64_t)outcome, AT(injection, address), sizeof(sa_family_t));
    case STEP_BIND:
        return inject(injection, STEP_NAME, SYS_getsockname, socket, AT(injection, address),
                      AT(injection, address_length));
    case STEP_NAME:
        return inject(injection, STEP_RECEIVE, SYS_recvmsg, socket, AT(injection, message),
                      MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    case STEP_RECEIVE:
        /* The socket has the lowest free number, which is the one that open() promises. */
        if (injection->target == LOWEST_FREE)
            injection->target = injection->socket;
        return inject(injection, STEP_MOVE, SYS_dup3, (uint64_t)injection->received, (uint64_t)injection->target,
                      injection->close_on_exec ? O_CLOEXEC : 0);
    case STEP_MOVE:
        injection->result = injection->target;
        if (injection->target == injection->socket)
            injection->socket = -1;
        return tidy(injection);
    default:
        return tidy(injection);
    }
}

bool injection_expects(const struct injection *injection, int nr, const uint64_t args[6])
{
    return nr == injection->nr && memcmp(args, injection->args, sizeof(injection->args)) == 0;
}
