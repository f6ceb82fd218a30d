/* Opens files for the caller, and answers access(W_OK) by the same judgement. */
#include <linux/major.h>
#include <sys/fsuid.h>
#include <sys/sysmacros.h>

#include "base/io.h"
#include "base/os/process.h"
#include "base/os/ticker.h"
#include "base/path.h"
#include "base/text.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/resolve.h"

static bool is_own_terminal(struct job *job, const struct stat *st)
{
    struct process_stat caller;

    return devices_has_stream(&job->broker->devices, st) ||
           (process_stat(job->caller.tid, &caller) == 0 && caller.terminal == st->st_rdev);
}

/* The supervisor may open much in /proc that the caller may not, its own memory for one. */
static bool is_harmless_proc_file(struct job *job, const struct place *place)
{
    const char *rest = after_prefix(place->path, "/proc/");
    long pid = 0;

    if (rest)
        pid = strtol(rest, NULL, 10);
    return place->placement == PLACE_KNOWN && (pid == job->caller.tid || pid == caller_pid(&job->caller)) &&
           among(path_name(place->path), "comm oom_score_adj coredump_filter");
}

/* Of a process outside the run, only what the kernel shows to everybody. */
static bool is_readable_proc_file(struct job *job, const struct place *place)
{
    const char *rest = after_prefix(place->path, "/proc/");
    pid_t pid = 0;

    if (rest)
        pid = (pid_t)strtol(rest, NULL, 10);
    if (!rest)
        return equal(place->path, "/proc");
    if (!pid || pid == job->caller.tid || process_descends(pid, getpid()))
        return true;
    return (place->st.st_mode & S_IROTH) && !strstr(rest, "maps") && !strstr(rest, "fdinfo");
}

static bool may_read(struct job *job, const struct place *place)
{
    if (!job->broker->policy->hides)
        return true;
    if (!S_ISBLK(place->st.st_mode))
        return job_may(job, OP_READ, place, NEED_READ);
    job_refuse(job, OP_READ, place->path, "a disk may hold the hidden files", -EACCES);
    return false;
}

static bool is_usual_device(struct job *job, const struct stat *st)
{
    enum device device = device_kind(st);

    if (device != DEVICE_OTHER &&
        (device != DEVICE_PSEUDO_TERMINAL || devices_made_terminal(&job->broker->devices, st)))
        return true;
    return S_ISCHR(st->st_mode) && is_own_terminal(job, st);
}

static bool may_write(struct job *job, enum op op, const struct place *place)
{
    const struct devices *devices = &job->broker->devices;

    if (place->by_descriptor && devices_has_stream(devices, &place->st)) {
        job_debug(job, "%s %s: allow, as the command was handed it", op_name(op), place->path);
        return true;
    }
    if (in_procfs(place->fd, &place->st)) {
        job_refuse(job, op, place->path, "files in /proc control processes and the kernel", -EROFS);
        return is_harmless_proc_file(job, place);
    }
    if (!is_usual_device(job, &place->st))
        return job_may(job, op, place, NEED_CONTENT);
    job_debug(job, "%s %s: allow, as it is one of the usual devices", op_name(op), place->path);
    return true;
}

/* The floor checks write access only if the access mode asks for it, and flags in memory can change. It never checks
 * reading. */
static bool floor_checks(const struct job *job)
{
    unsigned access = job->request.flags & O_ACCMODE;

    return (job->broker->landlock >= 3 && !job->broker->policy->hides) ||
           (job->broker->landlock && job->request.row->kind == CALL_OPEN && (access == O_WRONLY || access == O_RDWR));
}

/* The path is looked up only for a back end that needs to know whether the open may block. */
static int continue_unjudged(struct job *job)
{
    auto_place(place);

    if (!job->caller.call->is_watched || (job->request.flags & (O_NONBLOCK | O_PATH)))
        return job_continue(job);
    if (resolve_existing(job, &job->request.at, true, &place) < 0)
        return job_continue(job);
    if (S_ISFIFO(place.st.st_mode) || (S_ISCHR(place.st.st_mode) && device_kind(&place.st) == DEVICE_OTHER))
        return job_continue_waiting(job);
    return job_continue(job);
}

static int hand_over(struct job *job, int fd)
{
    job->reply = (struct reply){ REPLY_DESCRIPTOR, .close_on_exec = job->request.flags & O_CLOEXEC };
    return fd;
}

static int reopen(const struct job *job, const struct place *place)
{
    int flags = (int)job->request.flags | O_CLOEXEC | O_NOCTTY;

    return or_errno(openat(job->broker->own_descriptors, PIN_LINK(place->fd), flags & ~(O_CREAT | O_NOFOLLOW)));
}

/* A FIFO opens when its other end does. A timer breaks the wait, to see whether the caller has a signal. */
static int reopen_slowly(struct job *job, const struct place *place)
{
    timer_t ticker;
    int r = ticker_start(&ticker, CALLER_POLL_MS);

    if (r < 0)
        return r;
    job->caller.call->ops->blocks(job->caller.call);
    while ((r = reopen(job, place)) == -EINTR && caller_interrupted(&job->caller, false) == 0)
        ;
    ticker_stop(ticker);
    return r == -EINTR ? job->caller.interruption : r;
}

/* /dev/tty without a floor: the caller's terminal is opened by its own name. */
static int open_callers_terminal(struct job *job)
{
    struct process_stat caller;
    auto_close int fd = -1;
    struct stat st;
    char path[32];

    if (process_stat(job->caller.tid, &caller) < 0 || !caller.terminal)
        return -ENXIO;
    job_act_as_supervisor(job);
    snprintf(path, sizeof(path), major(caller.terminal) == TTY_MAJOR ? "/dev/tty%u" : "/dev/pts/%u",
             minor(caller.terminal));
    fd = open(path, (int)(job->request.flags & (O_ACCMODE | O_NONBLOCK | O_APPEND)) | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        return -ENXIO;
    if (fd < 0)
        return last_error();
    if (fstat(fd, &st) != 0 || st.st_rdev != caller.terminal)
        return -ENXIO;
    return take_fd(&fd);
}

static int open_special(struct job *job, const struct place *place)
{
    enum device device = device_kind(&place->st);
    int fd;

    /* Which terminal /dev/tty is, and whether one becomes the controlling terminal, depend on who opens it. */
    if ((device == DEVICE_OWN_TERMINAL || device == DEVICE_PSEUDO_TERMINAL) && floor_checks(job))
        return job_continue(job);
    if (device == DEVICE_OWN_TERMINAL)
        return hand_over(job, open_callers_terminal(job));
    if (!job->caller.call->ops->waits(job->caller.call))
        return -ESRCH;
    if (device == DEVICE_OTHER && !(job->request.flags & O_NONBLOCK))
        fd = reopen_slowly(job, place);
    else
        fd = reopen(job, place);
    if (fd >= 0 && device == DEVICE_NEW_TERMINAL)
        devices_add_terminal(&job->broker->devices, fd);
    return hand_over(job, fd);
}

/* fs.protected_regular and fs.protected_fifos: O_CREAT does not take over a stranger's file in a sticky folder. */
static bool protected_from_creation(const struct place *place)
{
    auto_buf setting = { 0 };
    struct stat folder;

    if (place->folder < 0 || place->st.st_uid == (uid_t)setfsuid((uid_t)-1) || fstat(place->folder, &folder) < 0 ||
        !(folder.st_mode & S_ISVTX) || place->st.st_uid == folder.st_uid)
        return false;
    if (read_file_at(AT_FDCWD,
                     S_ISFIFO(place->st.st_mode) ? "/proc/sys/fs/protected_fifos" : "/proc/sys/fs/protected_regular",
                     16, &setting) < 0)
        return folder.st_mode & S_IWOTH;
    return (*buf_text(&setting) >= '1' && (folder.st_mode & S_IWOTH)) ||
           (*buf_text(&setting) >= '2' && (folder.st_mode & S_IWGRP));
}

static enum writing writing_of(unsigned flags)
{
    if (flags & O_TRUNC)
        return WRITING_OVER;
    if (flags & O_APPEND)
        return (flags & O_ACCMODE) == O_WRONLY ? WRITING_AT_END : WRITING_UNLIKELY;
    if ((flags & O_ACCMODE) != O_WRONLY)
        return WRITING_ANYWHERE;
    return flags & O_NONBLOCK ? WRITING_UNLIKELY : WRITING_OVER;
}

static int open_for_writing(struct job *job, const struct change *change, const void *details)
{
    (void)details;
    return reopen(job, change->at);
}

static int open_existing(struct job *job, struct place *place)
{
    unsigned flags = job->request.flags;
    bool regular = S_ISREG(place->st.st_mode);
    bool writes = (flags & O_ACCMODE) || ((flags & O_TRUNC) && (regular || S_ISDIR(place->st.st_mode)));
    struct change change = { CHANGE_WRITE, flags & O_ACCMODE ? OP_WRITE : OP_TRUNCATE, place,
                             .writing = writing_of(flags), .opens = true };
    int r;

    if ((flags & O_CREAT) && (flags & O_EXCL))
        return -EEXIST;
    if (S_ISDIR(place->st.st_mode)) {
        if (job->request.only_regular && !(flags & O_CREAT))
            return -ERROR_FILE_TYPE;
        if (writes || (flags & O_CREAT))
            return -EISDIR;
    } else {
        if (job->request.only_regular && !regular && !place->slash)
            return -ERROR_FILE_TYPE;
        if (place->slash || (flags & O_DIRECTORY))
            return -ENOTDIR;
    }
    if (S_ISLNK(place->st.st_mode))
        return -ELOOP;
    if (S_ISSOCK(place->st.st_mode))
        return -ENXIO;
    if ((flags & O_CREAT) && protected_from_creation(place))
        return -EACCES;
    if (!writes && in_procfs(place->fd, &place->st) && !is_readable_proc_file(job, place))
        return -EACCES;
    if ((flags & O_ACCMODE) != O_WRONLY && !may_read(job, place))
        return job_refused_unless(job_permits(job, place->fd, R_OK));
    if (writes && !may_write(job, change.op, place))
        return job_refused_unless(job_permits(job, place->fd, W_OK));
    if (!regular && !S_ISDIR(place->st.st_mode))
        return open_special(job, place);
    if (!writes && !job->caller.call->ops->waits(job->caller.call))
        return -ESRCH;
    if (!writes)
        return hand_over(job, reopen(job, place));
    r = job_make_change(job, &change, open_for_writing, NULL);
    remember_if_deep(job->broker, place, r);
    return hand_over(job, r);
}

/* With O_EXCL, so that nothing that has appeared since is opened unjudged. `details` is the mode. */
static int open_new(struct job *job, const struct change *change, const void *details)
{
    int flags = (int)job->request.flags | O_EXCL | O_CLOEXEC;
    const int *mode = details;

    return or_errno(openat(change->at->folder, change->at->name, flags, *mode));
}

static int create(struct job *job, struct place *place)
{
    struct change change = { CHANGE_MAKE, OP_CREATE, place, .opens = true };
    int flags = (int)job->request.flags, mode, r;

    if (!job_may(job, change.op, place, NEED_MAKE_FILE))
        return job_refused_unless(job_permits(job, place->folder, W_OK | X_OK));
    mode = job_creation_mode(job, place->folder, job->request.mode);
    if (mode < 0)
        return mode;
    r = job_make_change(job, &change, open_new, &mode);
    remember_if_deep(job->broker, place, r);
    if (r == -EEXIST && !(flags & O_EXCL))
        return JOB_AGAIN;
    return hand_over(job, r);
}

static int create_unnamed(struct job *job, const struct place *place)
{
    int mode;

    if (!S_ISDIR(place->st.st_mode))
        return -ENOTDIR;
    if (!job_may(job, OP_CREATE, place, NEED_CONTENT))
        return job_refused_unless(job_permits(job, place->fd, W_OK | X_OK));
    mode = job_creation_mode(job, place->fd, job->request.mode);
    if (mode < 0)
        return mode;
    return hand_over(job, or_errno(openat(place->fd, ".", (int)job->request.flags | O_CLOEXEC, mode)));
}

/* It needs no permission. But the flags of an openat2() that went on could change to ones that do. */
static int open_only_path(struct job *job)
{
    auto_place(place);
    int r = resolve_existing(job, &job->request.at, !(job->request.flags & O_NOFOLLOW), &place);

    if (r < 0)
        return r;
    r = hand_over(job, reopen(job, &place));
    job->reply.only_path = true;
    return r;
}

static void tell_of_read(struct job *job)
{
    const struct event_handlers *handlers = &job->broker->handlers;
    auto_place(place);
    int r = resolve_existing(job, &job->request.at, !(job->request.flags & O_NOFOLLOW), &place);

    if (r == 0)
        r = job_permits(job, place.fd, R_OK);
    job_act_as_supervisor(job);
    if (r == 0 && policy_allows(job->broker->policy, place.path, NEED_READ))
        handlers->on_read(handlers->context, &job->caller, &place);
}

int serve_open(struct job *job)
{
    const struct request *request = &job->request;
    unsigned flags = request->flags;
    bool exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    bool slash = ends_with(request->at.path, "/");
    auto_place(place);
    int r;

    if (!(flags & (O_WRONLY | O_PATH)) && job->broker->handlers.on_read)
        tell_of_read(job);
    /* An open for reading with its flags in a register can change nothing. */
    if (!(flags & O_CHANGING) && request->row->kind == CALL_OPEN && !job->broker->policy->hides)
        return continue_unjudged(job);
    if (floor_checks(job) && equal(request->at.path, "/dev/null")) {
        job_debug(job, "write /dev/null: left to the floor");
        return job_continue(job);
    }
    if (floor_checks(job) && !(flags & O_CHANGING))
        return continue_unjudged(job);
    if (flags & O_PATH)
        return open_only_path(job);
    if ((flags & O_CREAT) && slash) {
        r = resolve(job, &request->at, LOOKUP_NAME, &place);
        if (r < 0)
            return r;
        if (place.dots && exclusive)
            return -EEXIST;
        return -EISDIR;
    }
    r = resolve(job, &request->at, (flags & O_NOFOLLOW) || exclusive ? LOOKUP_NOFOLLOW : LOOKUP_FOLLOW, &place);
    if (r < 0)
        return r;
    if ((flags & O_CREAT) && place.slash && !place.dots)
        return -EISDIR;
    if (!place.exists && !(flags & O_CREAT))
        return -ENOENT;
    if (!place.exists)
        return create(job, &place);
    if (flags & O_UNNAMED)
        return create_unnamed(job, &place);
    return open_existing(job, &place);
}

int serve_queue(struct job *job)
{
    const struct request *request = &job->request;
    int mask = caller_umask(&job->caller), r;

    if (mask < 0)
        return mask;
    r = job_act_as_caller(job);
    if (r < 0)
        return r;
    job->reply = (struct reply){ REPLY_DESCRIPTOR, .close_on_exec = true };
    return or_errno(
        syscall(SYS_mq_open, request->at.path, request->flags, request->mode & ~(mode_t)mask, request->data));
}

int serve_access(struct job *job)
{
    const struct request *request = &job->request;
    auto_place(place);
    int r;

    job->real_ids = !(request->flags & AT_EACCESS);
    r = resolve_existing(job, &request->at, !(request->flags & AT_SYMLINK_NOFOLLOW), &place);
    if (r < 0)
        return r;
    r = job_permits(job, place.fd, (int)request->mode);
    /* Connecting to a socket needs write permission, and changes nothing. */
    if (r < 0 || S_ISSOCK(place.st.st_mode))
        return r;
    if (!may_write(job, OP_ACCESS, &place))
        return -EROFS;
    return 0;
}
