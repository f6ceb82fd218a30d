#include "tracer/linux/caller.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/os/linux/proc.h"
#include "base/text.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/memory.h"

#define SMALLEST_PAGE 4096
#define USUAL_STRING 256
#define USUAL_STATUS 4000
#define ENDING_SIGNALS (BIT_OF(SIGHUP) | BIT_OF(SIGINT) | BIT_OF(SIGQUIT) | BIT_OF(SIGTERM) | BIT_OF(SIGTSTP))

void caller_free(struct caller *caller)
{
    buf_free(&caller->status);
}

int caller_read(const struct caller *caller, uint64_t address, void *to, size_t size)
{
    return memory_read(caller->tid, address, to, size);
}

int caller_read_string(const struct caller *caller, uint64_t address, char *to, size_t size)
{
    for (size_t done = 0, piece; done < size; done += piece) {
        int r;

        /* Never across a page, as the next one may not be mapped. */
        piece = SMALLEST_PAGE - (address + done) % SMALLEST_PAGE;
        if (!done && piece > USUAL_STRING)
            piece = USUAL_STRING;
        if (piece > size - done)
            piece = size - done;
        r = caller_read(caller, address + done, to + done, piece);
        if (r < 0 || memchr(to + done, '\0', piece))
            return r;
    }
    return -ENAMETOOLONG;
}

void caller_handles_free(struct caller_handles *handles)
{
    close_fd(&handles->pidfd);
    close_fd(&handles->folder);
    close_fd(&handles->status);
}

static struct caller_handles *handles_of(const struct caller *caller)
{
    struct caller_handles *handles = caller->call->handles;

    if (handles && handles->tid != caller->tid) {
        caller_handles_free(handles);
        handles->tid = caller->tid;
    }
    return handles;
}

/* Any failure with the handles only means that the slower way has to be taken. */
static struct caller_handles *handles_with_pidfd(const struct caller *caller)
{
    struct caller_handles *handles = handles_of(caller);

    if (handles && handles->pidfd < 0)
        handles->pidfd = (int)syscall(SYS_pidfd_open, caller->tid, PIDFD_OF_THREAD);
    if (!handles || handles->pidfd < 0)
        return NULL;
    return handles;
}

static int borrow_quickly(const struct caller *caller, int fd)
{
    struct caller_handles *handles = NULL;
    int borrowed;

    if (fd >= 0)
        handles = handles_with_pidfd(caller);
    if (!handles)
        return -1;
    borrowed = (int)syscall(SYS_pidfd_getfd, handles->pidfd, fd, 0);
    if (borrowed < 0 && errno == ESRCH)
        close_fd(&handles->pidfd);
    return borrowed;
}

static bool ask_ids_quickly(const struct caller *caller, struct thread_ids *ret)
{
    struct caller_handles *handles = handles_with_pidfd(caller);

    if (!handles)
        return false;
    *ret = (struct thread_ids){ 0 };
    if (ioctl(handles->pidfd, PIDFD_GET_IDS, ret) == 0)
        return true;
    if (errno == ESRCH)
        close_fd(&handles->pidfd);
    return false;
}

static int pin_cwd_quickly(const struct caller *caller)
{
    struct caller_handles *handles = handles_of(caller);
    int pinned;

    if (!handles)
        return -1;
    if (handles->folder < 0)
        handles->folder = process_open(caller->tid, "", O_PATH);
    pinned = openat(handles->folder, "cwd", O_PATH | O_CLOEXEC);
    if (pinned < 0)
        close_fd(&handles->folder);
    return pinned;
}

int caller_pin(const struct caller *caller, int fd)
{
    char name[16] = "cwd";
    int pinned = fd == AT_FDCWD ? pin_cwd_quickly(caller) : borrow_quickly(caller, fd);

    if (pinned >= 0)
        return pinned;
    if (fd != AT_FDCWD)
        snprintf(name, sizeof(name), "fd/%d", fd);
    pinned = process_open(caller->tid, name, O_PATH);
    return pinned == -ENOENT ? -EBADF : pinned;
}

int caller_pin_open(const struct caller *caller, int fd, bool *ret_borrowed)
{
    auto_close int borrowed = borrow_quickly(caller, fd);
    int flags = -1;
    struct stat link;
    char path[48];

    if (borrowed >= 0)
        flags = fcntl(borrowed, F_GETFL);
    *ret_borrowed = flags >= 0;
    if (flags >= 0 && ((flags & O_PATH) || (flags & O_ACCMODE) == O_ACCMODE))
        return -EBADF;
    if (flags >= 0)
        return take_fd(&borrowed);

    /* The link's mode tells how the file was opened. */
    snprintf(path, sizeof(path), "/proc/%d/fd/%d", caller->tid, fd);
    if (lstat(path, &link) < 0) {
        if (errno == ENOENT)
            return -EBADF;
        return last_error();
    }
    if (!(link.st_mode & (S_IRUSR | S_IWUSR)))
        return -EBADF;
    return caller_pin(caller, fd);
}

int caller_borrow(struct caller *caller, int fd)
{
    int borrowed = borrow_quickly(caller, fd);

    if (borrowed >= 0)
        return borrowed;
    return process_borrow(caller->tid, fd);
}

static int read_status(struct caller *caller)
{
    struct caller_handles *handles = handles_of(caller);

    if (handles && handles->status < 0)
        handles->status = process_open(caller->tid, "status", O_RDONLY);
    /* The kernel makes the text in one piece, so a short read is all of it. */
    if (handles && buf_reserve(&caller->status, USUAL_STATUS)) {
        ssize_t count = pread(handles->status, caller->status.data, USUAL_STATUS, 0);

        if (count > 0 && count < USUAL_STATUS) {
            caller->status.length = (size_t)count;
            caller->status.data[count] = '\0';
            return 0;
        }
        close_fd(&handles->status);
    }
    return process_read(caller->tid, "status", &caller->status);
}

const char *caller_status(struct caller *caller, const char *name)
{
    size_t length = strlen(name);
    int r = 0;

    if (!caller->status.length)
        r = read_status(caller);
    if (r < 0) {
        caller->status_error = r;
        buf_free(&caller->status);
        return NULL;
    }
    for (const char *end = buf_text(&caller->status); (end = strchr(end, '\n')); end++)
        if (strncmp(end + 1, name, length) == 0 && after_prefix(end + 1 + length, ":\t"))
            return end + 1 + length + strlen(":\t");
    return NULL;
}

int caller_status_error(const struct caller *caller)
{
    return caller->status_error ? caller->status_error : -ESRCH;
}

static unsigned long long status_number(struct caller *caller, const char *name, int base)
{
    const char *field = caller_status(caller, name);

    if (!field)
        return 0;
    return strtoull(field, NULL, base);
}

pid_t caller_pid(struct caller *caller)
{
    struct thread_ids ids;
    pid_t pid;

    if (!caller->status.length && ask_ids_quickly(caller, &ids))
        return (pid_t)ids.process;
    pid = (pid_t)status_number(caller, "Tgid", 10);
    return pid ? pid : caller->tid;
}

pid_t caller_parent(struct caller *caller)
{
    struct thread_ids ids;

    if (!caller->status.length && ask_ids_quickly(caller, &ids))
        return (pid_t)ids.parent;
    return (pid_t)status_number(caller, "PPid", 10);
}

int caller_umask(struct caller *caller)
{
    const char *field = caller_status(caller, "Umask");

    if (field)
        return (int)strtol(field, NULL, 8);
    return caller_status_error(caller);
}

/*
 * -ERESTARTSYS is safe only for a thread that the kernel has picked to handle a signal: any other would see it as
 * errno 512. A signal for the whole process goes to the first thread if it can; that it stays pending shows that no
 * running thread was picked.
 */
static int pending_signal(struct caller *caller, unsigned long long passed_over)
{
    unsigned long long open = ~status_number(caller, "SigBlk", 16) & ~passed_over;
    struct process_stat leader;
    bool first = caller_pid(caller) == caller->tid;

    if (status_number(caller, "SigPnd", 16) & open)
        return -ERESTARTSYS;
    if (!first && process_stat(caller_pid(caller), &leader) == 0 && leader.state == 'T')
        return -ERESTARTSYS;
    if (!(status_number(caller, "ShdPnd", 16) & open)) {
        caller->signalled_polls = 0;
        return 0;
    }
    caller->signalled_polls++;
    if (first && (status_number(caller, "Threads", 10) == 1 || caller->signalled_polls > 1))
        return -ERESTARTSYS;
    if (first)
        return 0;
    if (caller->signalled_polls > 4)
        return -EINTR;
    return 0;
}

/* A signal that is ignored is pending only for a process that is traced. */
static unsigned long long signals_that_can_wait(struct caller *caller, bool patient)
{
    unsigned long long caught = status_number(caller, "SigCgt", 16);
    unsigned long long ignored = signals_without_effect(status_number(caller, "SigIgn", 16), caught);

    if (!patient)
        return ignored;
    return ignored | (caught & ~ENDING_SIGNALS);
}

int caller_interrupted(struct caller *caller, bool patient)
{
    const struct call *call = caller->call;

    caller->waited = true;
    buf_cut(&caller->status, 0);
    if (!call->ops->waits(call))
        caller->interruption = -ESRCH;
    else if (call->ops->must_stop && call->ops->must_stop(call, caller_pid(caller)))
        caller->interruption = -ERESTARTSYS;
    else
        caller->interruption = pending_signal(caller, signals_that_can_wait(caller, patient));
    return caller->interruption;
}
