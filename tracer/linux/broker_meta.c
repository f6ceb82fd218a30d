/* Changes an existing file's size, mode, owner, times, attributes or flags for the caller. */
#include <signal.h>
#include <sys/fsuid.h>
#include <sys/resource.h>
#include <sys/xattr.h>

#include "base/text.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/resolve.h"

static int set_size(struct trap *trap, const struct place *place)
{
    uint64_t size = trap->arguments.values[0];
    struct rlimit limit;

    if (size > (uint64_t)place->st.st_size && prlimit(trap->caller.tid, RLIMIT_FSIZE, NULL, &limit) == 0 &&
        size > limit.rlim_cur) {
        tgkill(caller_pid(&trap->caller), trap->caller.tid, SIGXFSZ);
        return -EFBIG;
    }
    return or_errno(truncate(PIN_PATH(place->fd), (off_t)size));
}

static int set_mode(struct trap *trap, const struct place *place)
{
    if (place->is_open)
        return or_errno(fchmod(place->fd, trap->arguments.mode));
    return or_errno(fchmodat(trap->broker->own_descriptors, PIN_LINK(place->fd), trap->arguments.mode, 0));
}

static int set_owner(struct trap *trap, const struct place *place)
{
    const uint64_t *ids = trap->arguments.values;

    return or_errno(fchownat(place->fd, "", (uid_t)ids[0], (gid_t)ids[1], AT_EMPTY_PATH));
}

static int set_times(struct trap *trap, const struct place *place)
{
    const struct timespec *times = trap->arguments.has_times ? trap->arguments.times : NULL;

    if (place->is_open)
        return or_errno(futimens(place->fd, times));
    return or_errno(utimensat(trap->broker->own_descriptors, PIN_LINK(place->fd), times, 0));
}

static int set_xattr(struct trap *trap, const struct place *place)
{
    const struct call_arguments *arguments = &trap->arguments;

    return or_errno(
        setxattr(PIN_PATH(place->fd), arguments->text, arguments->data, arguments->size, arguments->data_flags));
}

static int remove_xattr(struct trap *trap, const struct place *place)
{
    return or_errno(removexattr(PIN_PATH(place->fd), trap->arguments.text));
}

/* An ioctl() or fcntl() needs an open file, and to open a device or a FIFO would have effects of its own. */
static int set_flags(struct trap *trap, const struct place *place)
{
    auto_close int fd = -1;

    if (!S_ISREG(place->st.st_mode) && !S_ISDIR(place->st.st_mode))
        return -ENOTTY;
    fd = open(PIN_PATH(place->fd), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 && errno == EACCES)
        fd = open(PIN_PATH(place->fd), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return last_error();
    return or_errno(syscall(trap->arguments.row->nr, fd, (uint32_t)trap->arguments.values[0], trap->arguments.data));
}

static int set_file_attributes(struct trap *trap, const struct place *place)
{
    return or_errno(
        syscall(NR_file_setattr, AT_FDCWD, PIN_PATH(place->fd), trap->arguments.data, trap->arguments.size, 0));
}

static const struct operation {
    enum op op;
    int (*make)(struct trap *trap, const struct place *place);
    enum need need;
} operations[CALL_KINDS] = {
    [CALL_TRUNCATE] = { OP_TRUNCATE, set_size, NEED_CONTENT },
    [CALL_CHMOD] = { OP_CHMOD, set_mode, NEED_ATTRIBUTES },
    [CALL_CHOWN] = { OP_CHOWN, set_owner, NEED_ATTRIBUTES },
    [CALL_UTIME] = { OP_TIMES, set_times, NEED_CONTENT },
    [CALL_UTIMES] = { OP_TIMES, set_times, NEED_CONTENT },
    [CALL_UTIMENS] = { OP_TIMES, set_times, NEED_CONTENT },
    [CALL_SETXATTR] = { OP_XATTR, set_xattr, NEED_ATTRIBUTES },
    [CALL_SETXATTR_AT] = { OP_XATTR, set_xattr, NEED_ATTRIBUTES },
    [CALL_REMOVEXATTR] = { OP_XATTR, remove_xattr, NEED_ATTRIBUTES },
    [CALL_SET_FLAGS] = { OP_FLAGS, set_flags, NEED_ATTRIBUTES },
    [CALL_FILE_SETATTR] = { OP_FLAGS, set_file_attributes, NEED_ATTRIBUTES },
};

static bool sets_present_time(const struct call_arguments *arguments)
{
    return !arguments->has_times ||
           (arguments->times[0].tv_nsec == UTIME_NOW && arguments->times[1].tv_nsec == UTIME_NOW);
}

/* What the caller's own permissions would have said. */
static int natural_error(const struct trap *trap, const struct operation *operation, const struct place *place)
{
    const struct call_arguments *arguments = &trap->arguments;
    uid_t uid = (uid_t)setfsuid((uid_t)-1);
    bool owner = uid == 0 || uid == place->st.st_uid;

    if (operation->make == set_size || after_prefix(arguments->text, "user."))
        return trap_permits(trap, place->fd, W_OK);
    if (operation->make == set_times && !owner && sets_present_time(arguments))
        return trap_permits(trap, place->fd, W_OK);
    if (operation->make == set_owner && uid != 0 && (uid_t)arguments->values[0] != (uid_t)-1 &&
        (uid_t)arguments->values[0] != uid)
        return -EPERM;
    if (!owner)
        return -EPERM;
    return 0;
}

/* Writing to a stream or to /dev/null is allowed, and so is what comes with it: `touch /dev/null` is no denial. */
static bool comes_with_writing(const struct trap *trap, const struct operation *operation, const struct place *place)
{
    if (operation->make != set_size && (operation->make != set_times || !sets_present_time(&trap->arguments)))
        return false;
    return device_kind(&place->st) == DEVICE_HARMLESS ||
           (place->by_descriptor && devices_has_stream(&trap->broker->devices, &place->st));
}

static int make_metadata_change(struct trap *trap, const struct change *change, const void *details)
{
    const struct operation *operation = details;

    return operation->make(trap, change->at);
}

int serve_metadata(struct trap *trap)
{
    const struct call_arguments *arguments = &trap->arguments;
    const struct operation *operation = &operations[arguments->row->kind];
    bool truncates = operation->make == set_size;
    auto_place(place);
    struct change change = { truncates ? CHANGE_WRITE : CHANGE_META, operation->op, &place };
    int r = path_resolve_existing(trap, &arguments->at, !(arguments->flags & AT_SYMLINK_NOFOLLOW), &place);

    if (r < 0)
        return r;
    if (truncates && !S_ISREG(place.st.st_mode))
        return S_ISDIR(place.st.st_mode) ? -EISDIR : -EINVAL;
    if (operation->make == set_mode && S_ISLNK(place.st.st_mode))
        return -EOPNOTSUPP;
    if (in_procfs(place.fd, &place.st))
        return -EPERM;
    if (!comes_with_writing(trap, operation, &place) && !trap_may(trap, change.op, &place, operation->need))
        return trap_propose(trap, &(struct proposal){ .at = &place, .mode = arguments->mode },
                            natural_error(trap, operation, &place));
    if (truncates) {
        change.spared = arguments->values[0];
        change.writing = change.spared < (uint64_t)place.st.st_size ? WRITING_OVER : WRITING_AT_END;
    }
    return trap_make_change(trap, &change, make_metadata_change, operation);
}

static int leave_to_kernel(struct trap *trap, const struct change *change, const void *details)
{
    (void)trap, (void)change, (void)details;
    return 0;
}

/*
 * The descriptor was judged when it was opened for writing, and the kernel checks that it was. So this grants nothing:
 * it only gives the supervisor a last chance to keep the contents.
 */
int serve_cut(struct trap *trap)
{
    auto_place(place);
    struct change change = { CHANGE_WRITE, OP_TRUNCATE, &place, .spared = trap->arguments.values[0] };
    int r = path_resolve_existing(trap, &trap->arguments.at, true, &place);
    bool loses_contents = r == 0 && S_ISREG(place.st.st_mode) && change.spared < (uint64_t)place.st.st_size;

    if (loses_contents && place.placement == PLACE_KNOWN &&
        policy_allows(trap->broker->policy, place.path, NEED_CONTENT)) {
        r = trap_make_change(trap, &change, leave_to_kernel, NULL);
        if (r < 0)
            return r;
    }
    return trap_continue(trap);
}
