/* Opens files for the caller. */
#include <linux/major.h>
#include <sys/fsuid.h>
#include <sys/sysmacros.h>

#include "base/io.h"
#include "base/os/linux/proc.h"
#include "base/os/ticker.h"
#include "base/text.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/open_rights.h"
#include "tracer/linux/resolve.h"

/* The floor checks an open only if its access mode asks to write, and flags in memory can change. */
static bool floor_checks(const struct trap *trap)
{
    unsigned access = trap->arguments.flags & O_ACCMODE;

    return trap->broker->landlock && trap->arguments.row->kind == CALL_OPEN && (access == O_WRONLY || access == O_RDWR);
}

/* The path is looked up only for a back end that needs to know whether the open may block. */
static int continue_unjudged(struct trap *trap)
{
    auto_place(place);

    if (!trap->caller.call->is_watched || (trap->arguments.flags & (O_NONBLOCK | O_PATH)))
        return trap_continue(trap);
    if (path_resolve_file(trap, &trap->arguments.at, true, &place) < 0)
        return trap_continue(trap);
    if (S_ISFIFO(place.st.st_mode) || (S_ISCHR(place.st.st_mode) && device_kind(&place.st) == DEVICE_OTHER))
        return trap_continue_waiting(trap);
    return trap_continue(trap);
}

static int hand_over(struct trap *trap, int fd)
{
    trap->reply = (struct reply){ REPLY_DESCRIPTOR, .close_on_exec = trap->arguments.flags & O_CLOEXEC };
    return fd;
}

static int reopen(const struct trap *trap, const struct place *place)
{
    int flags = (int)trap->arguments.flags | O_CLOEXEC | O_NOCTTY;

    return or_errno(openat(trap->broker->own_descriptors, PIN_LINK(place->fd), flags & ~(O_CREAT | O_NOFOLLOW)));
}

/* A FIFO opens when its other end does. A timer breaks the wait, to see whether the caller has a signal. */
static int reopen_slowly(struct trap *trap, const struct place *place)
{
    timer_t ticker;
    int r = ticker_start(&ticker, CALLER_POLL_MS);

    if (r < 0)
        return r;
    trap->caller.call->ops->blocks(trap->caller.call);
    while ((r = reopen(trap, place)) == -EINTR && caller_interrupted(&trap->caller, false) == 0)
        ;
    ticker_stop(ticker);
    return r == -EINTR ? trap->caller.interruption : r;
}

/* /dev/tty where the floor cannot check the open: the caller's terminal is opened by its own name. */
static int open_callers_terminal(struct trap *trap)
{
    struct process_stat caller;
    auto_close int fd = -1;
    struct stat st;
    char path[32];

    if (process_stat(trap->caller.tid, &caller) < 0 || !caller.terminal)
        return -ENXIO;
    trap_act_as_supervisor(trap);
    snprintf(path, sizeof(path), major(caller.terminal) == TTY_MAJOR ? "/dev/tty%u" : "/dev/pts/%u",
             minor(caller.terminal));
    fd = open(path, (int)(trap->arguments.flags & (O_ACCMODE | O_NONBLOCK | O_APPEND)) | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        return -ENXIO;
    if (fd < 0)
        return last_error();
    if (fstat(fd, &st) != 0 || st.st_rdev != caller.terminal)
        return -ENXIO;
    return take_fd(&fd);
}

static int open_special(struct trap *trap, const struct place *place)
{
    enum device device = device_kind(&place->st);
    int fd;

    /* Which terminal /dev/tty is, and whether one becomes the controlling terminal, depend on who opens it. */
    if ((device == DEVICE_OWN_TERMINAL || device == DEVICE_PSEUDO_TERMINAL) && floor_checks(trap))
        return trap_continue(trap);
    if (device == DEVICE_OWN_TERMINAL)
        return hand_over(trap, open_callers_terminal(trap));
    if (!trap->caller.call->ops->waits(trap->caller.call))
        return -ESRCH;
    if (device == DEVICE_OTHER && !(trap->arguments.flags & O_NONBLOCK))
        fd = reopen_slowly(trap, place);
    else
        fd = reopen(trap, place);
    if (fd >= 0 && device == DEVICE_NEW_TERMINAL)
        devices_add_terminal(&trap->broker->devices, fd);
    return hand_over(trap, fd);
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

static int open_for_writing(struct trap *trap, const struct change *change, const void *details)
{
    (void)details;
    return reopen(trap, change->at);
}

static int propose_open(struct trap *trap, const struct place *place, int natural)
{
    return hand_over(trap, trap_propose(trap, &(struct proposal){ .at = place, .opens = true }, natural));
}

/* The supervisor may be holding back the removal of what is there. */
static int create_at_taken_name(struct trap *trap, const struct place *place)
{
    if (!trap_has_drafts(trap) || place->dots || trap_may(trap, OP_CREATE, place, NEED_MAKE_FILE))
        return -EEXIST;
    return propose_open(trap, place, -EEXIST);
}

static int open_existing(struct trap *trap, struct place *place)
{
    unsigned flags = trap->arguments.flags;
    bool regular = S_ISREG(place->st.st_mode);
    bool writes = (flags & O_ACCMODE) || ((flags & O_TRUNC) && (regular || S_ISDIR(place->st.st_mode)));
    struct change change = { CHANGE_WRITE, flags & O_ACCMODE ? OP_WRITE : OP_TRUNCATE, place,
                             .writing = writing_of(flags), .opens = true };
    int r;

    if ((flags & O_CREAT) && (flags & O_EXCL))
        return create_at_taken_name(trap, place);
    if (S_ISDIR(place->st.st_mode)) {
        if (trap->arguments.only_regular && !(flags & O_CREAT))
            return -ERROR_FILE_TYPE;
        if (writes || (flags & O_CREAT))
            return -EISDIR;
    } else {
        if (trap->arguments.only_regular && !regular && !place->slash)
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
    if (!writes && in_procfs(place->fd, &place->st) && !trap_may_read_in_proc(trap, place))
        return -EACCES;
    if ((flags & O_ACCMODE) != O_WRONLY && !trap_may_read(trap, place))
        return trap_refused_unless(trap_permits(trap, place->fd, R_OK));
    if (writes && !trap_may_write(trap, change.op, place))
        return propose_open(trap, place, trap_permits(trap, place->fd, W_OK));
    if (!regular && !S_ISDIR(place->st.st_mode))
        return open_special(trap, place);
    if (!writes && !trap->caller.call->ops->waits(trap->caller.call))
        return -ESRCH;
    if (!writes)
        return hand_over(trap, reopen(trap, place));
    r = trap_make_change(trap, &change, open_for_writing, NULL);
    remember_if_deep(trap->broker, place, r);
    return hand_over(trap, r);
}

/* With O_EXCL, so that nothing that has appeared since is opened unjudged. `details` is the mode. */
static int open_new(struct trap *trap, const struct change *change, const void *details)
{
    int flags = (int)trap->arguments.flags | O_EXCL | O_CLOEXEC;
    const int *mode = details;

    return or_errno(openat(change->at->folder, change->at->name, flags, *mode));
}

static int create(struct trap *trap, struct place *place)
{
    struct change change = { CHANGE_MAKE, OP_CREATE, place, .opens = true };
    int flags = (int)trap->arguments.flags, mode, r;

    if (!trap_may(trap, change.op, place, NEED_MAKE_FILE))
        return propose_open(trap, place, trap_permits(trap, place->folder, W_OK | X_OK));
    mode = trap_creation_mode(trap, place->folder, trap->arguments.mode);
    if (mode < 0)
        return mode;
    r = trap_make_change(trap, &change, open_new, &mode);
    remember_if_deep(trap->broker, place, r);
    if (r == -EEXIST && !(flags & O_EXCL))
        return TRAP_AGAIN;
    return hand_over(trap, r);
}

static int create_unnamed(struct trap *trap, const struct place *place)
{
    int mode;

    if (!S_ISDIR(place->st.st_mode))
        return -ENOTDIR;
    if (!trap_may(trap, OP_CREATE, place, NEED_CONTENT))
        return trap_refused_unless(trap_permits(trap, place->fd, W_OK | X_OK));
    mode = trap_creation_mode(trap, place->fd, trap->arguments.mode);
    if (mode < 0)
        return mode;
    return hand_over(trap, or_errno(openat(place->fd, ".", (int)trap->arguments.flags | O_CLOEXEC, mode)));
}

static bool has_own_filter(const struct trap *trap)
{
    int outer = process_filter_count(getpid());

    return outer >= 0 && process_filter_count(trap->caller.tid) > outer + trap->broker->filters;
}

/* It needs no permission. But the flags of an openat2() that went on could change to ones that do. */
static int open_only_path(struct trap *trap)
{
    auto_place(place);
    int r = path_resolve_file(trap, &trap->arguments.at, !(trap->arguments.flags & O_NOFOLLOW), &place);

    if (r < 0)
        return r;
    /* Such a descriptor gets to the caller by socket calls in its name, for which its own filter might kill it. */
    if (has_own_filter(trap))
        return -ENOSYS;
    r = hand_over(trap, reopen(trap, &place));
    trap->reply.only_path = true;
    return r;
}

static int open_for_reading(struct trap *trap)
{
    auto_place(place);
    int r = path_resolve_file(trap, &trap->arguments.at, !(trap->arguments.flags & O_NOFOLLOW), &place);

    if (r < 0)
        return r;
    return open_existing(trap, &place);
}

static void tell_of_read(struct trap *trap)
{
    const struct event_handlers *handlers = &trap->broker->handlers;
    auto_place(place);
    int r = path_resolve_file(trap, &trap->arguments.at, !(trap->arguments.flags & O_NOFOLLOW), &place);

    if (r == 0)
        r = trap_permits(trap, place.fd, R_OK);
    trap_act_as_supervisor(trap);
    if (r == 0 && policy_allows(trap->broker->policy, place.path, NEED_READ))
        handlers->on_read(handlers->context, &trap->caller, &place);
}

int serve_open(struct trap *trap)
{
    const struct call_arguments *arguments = &trap->arguments;
    unsigned flags = arguments->flags;
    bool exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    bool slash = ends_with(arguments->at.path, "/");
    auto_place(place);
    int r;

    if (!(flags & (O_WRONLY | O_PATH)) && trap->broker->handlers.on_read)
        tell_of_read(trap);
    /* An open for reading with its flags in a register can change nothing. */
    if (!(flags & O_CHANGING) && arguments->row->kind == CALL_OPEN && !trap->broker->policy->hides)
        return continue_unjudged(trap);
    if (floor_checks(trap) && text_equal(arguments->at.path, "/dev/null")) {
        trap_debug(trap, "write /dev/null: left to the floor");
        return trap_continue(trap);
    }
    if (flags & O_PATH)
        return open_only_path(trap);
    if (!(flags & O_CHANGING))
        return open_for_reading(trap);
    if ((flags & O_CREAT) && slash) {
        r = path_resolve(trap, &arguments->at, LOOKUP_NAME, &place);
        if (r < 0)
            return r;
        if (place.dots && exclusive)
            return -EEXIST;
        return -EISDIR;
    }
    r = path_resolve(trap, &arguments->at, (flags & O_NOFOLLOW) || exclusive ? LOOKUP_NOFOLLOW : LOOKUP_FOLLOW, &place);
    if (r < 0)
        return r;
    if ((flags & O_CREAT) && place.slash && !place.dots)
        return -EISDIR;
    if (!place.exists && !(flags & O_CREAT))
        return -ENOENT;
    if (!place.exists)
        return create(trap, &place);
    if (flags & O_UNNAMED)
        return create_unnamed(trap, &place);
    return open_existing(trap, &place);
}

int serve_queue(struct trap *trap)
{
    const struct call_arguments *arguments = &trap->arguments;
    int mask = caller_umask(&trap->caller), r;

    if (mask < 0)
        return mask;
    r = trap_act_as_caller(trap);
    if (r < 0)
        return r;
    trap->reply = (struct reply){ REPLY_DESCRIPTOR, .close_on_exec = true };
    return or_errno(
        syscall(SYS_mq_open, arguments->at.path, arguments->flags, arguments->mode & ~(mode_t)mask, arguments->data));
}
