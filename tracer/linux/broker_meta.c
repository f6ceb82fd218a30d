/* Changes an existing file's size, mode, owner, times, attributes or flags for the caller. */
#include <signal.h>
#include <sys/fsuid.h>
#include <sys/resource.h>
#include <sys/xattr.h>

#include "base/text.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/resolve.h"

static int set_size(struct job *job, const struct place *place)
{
    uint64_t size = job->request.values[0];
    struct rlimit limit;

    if (size > (uint64_t)place->st.st_size && prlimit(job->caller.tid, RLIMIT_FSIZE, NULL, &limit) == 0 &&
        size > limit.rlim_cur) {
        tgkill(caller_pid(&job->caller), job->caller.tid, SIGXFSZ);
        return -EFBIG;
    }
    return or_errno(truncate(PIN_PATH(place->fd), (off_t)size));
}

static int set_mode(struct job *job, const struct place *place)
{
    if (place->is_open)
        return or_errno(fchmod(place->fd, job->request.mode));
    return or_errno(fchmodat(job->broker->own_descriptors, PIN_LINK(place->fd), job->request.mode, 0));
}

static int set_owner(struct job *job, const struct place *place)
{
    const uint64_t *ids = job->request.values;

    return or_errno(fchownat(place->fd, "", (uid_t)ids[0], (gid_t)ids[1], AT_EMPTY_PATH));
}

static int set_times(struct job *job, const struct place *place)
{
    const struct timespec *times = job->request.has_times ? job->request.times : NULL;

    if (place->is_open)
        return or_errno(futimens(place->fd, times));
    return or_errno(utimensat(job->broker->own_descriptors, PIN_LINK(place->fd), times, 0));
}

static int set_xattr(struct job *job, const struct place *place)
{
    const struct request *request = &job->request;

    return or_errno(setxattr(PIN_PATH(place->fd), request->text, request->data, request->size, request->data_flags));
}

static int remove_xattr(struct job *job, const struct place *place)
{
    return or_errno(removexattr(PIN_PATH(place->fd), job->request.text));
}

/* An ioctl() or fcntl() needs an open file, and to open a device or a FIFO would have effects of its own. */
static int set_flags(struct job *job, const struct place *place)
{
    auto_close int fd = -1;

    if (!S_ISREG(place->st.st_mode) && !S_ISDIR(place->st.st_mode))
        return -ENOTTY;
    fd = open(PIN_PATH(place->fd), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 && errno == EACCES)
        fd = open(PIN_PATH(place->fd), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return last_error();
    return or_errno(syscall(job->request.row->nr, fd, (uint32_t)job->request.values[0], job->request.data));
}

static int set_file_attributes(struct job *job, const struct place *place)
{
    return or_errno(syscall(NR_file_setattr, AT_FDCWD, PIN_PATH(place->fd), job->request.data, job->request.size, 0));
}

static const struct operation {
    enum op op;
    int (*make)(struct job *job, const struct place *place);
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

static bool sets_present_time(const struct request *request)
{
    return !request->has_times || (request->times[0].tv_nsec == UTIME_NOW && request->times[1].tv_nsec == UTIME_NOW);
}

/* What the caller's own permissions would have said. */
static int natural_error(const struct job *job, const struct operation *operation, const struct place *place)
{
    const struct request *request = &job->request;
    uid_t uid = (uid_t)setfsuid((uid_t)-1);
    bool owner = uid == 0 || uid == place->st.st_uid;

    if (operation->make == set_size || after_prefix(request->text, "user."))
        return job_permits(job, place->fd, W_OK);
    if (operation->make == set_times && !owner && sets_present_time(request))
        return job_permits(job, place->fd, W_OK);
    if (operation->make == set_owner && uid != 0 && (uid_t)request->values[0] != (uid_t)-1 &&
        (uid_t)request->values[0] != uid)
        return -EPERM;
    if (!owner)
        return -EPERM;
    return 0;
}

/* Writing to a stream or to /dev/null is allowed, and so is what comes with it: `touch /dev/null` is no denial. */
static bool comes_with_writing(const struct job *job, const struct operation *operation, const struct place *place)
{
    if (operation->make != set_size && (operation->make != set_times || !sets_present_time(&job->request)))
        return false;
    return device_kind(&place->st) == DEVICE_HARMLESS ||
           (place->by_descriptor && devices_has_stream(&job->broker->devices, &place->st));
}

static int make_metadata_change(struct job *job, const struct change *change, const void *details)
{
    const struct operation *operation = details;

    return operation->make(job, change->at);
}

int serve_metadata(struct job *job)
{
    const struct request *request = &job->request;
    const struct operation *operation = &operations[request->row->kind];
    bool truncates = operation->make == set_size;
    auto_place(place);
    struct change change = { truncates ? CHANGE_WRITE : CHANGE_META, operation->op, &place };
    int r = resolve_existing(job, &request->at, !(request->flags & AT_SYMLINK_NOFOLLOW), &place);

    if (r < 0)
        return r;
    if (truncates && !S_ISREG(place.st.st_mode))
        return S_ISDIR(place.st.st_mode) ? -EISDIR : -EINVAL;
    if (operation->make == set_mode && S_ISLNK(place.st.st_mode))
        return -EOPNOTSUPP;
    if (in_procfs(place.fd, &place.st))
        return -EPERM;
    if (!comes_with_writing(job, operation, &place) && !job_may(job, change.op, &place, operation->need))
        return job_refused_unless(natural_error(job, operation, &place));
    if (truncates) {
        change.spared = request->values[0];
        change.writing = change.spared < (uint64_t)place.st.st_size ? WRITING_OVER : WRITING_AT_END;
    }
    return job_make_change(job, &change, make_metadata_change, operation);
}

static int leave_to_kernel(struct job *job, const struct change *change, const void *details)
{
    (void)job, (void)change, (void)details;
    return 0;
}

/*
 * The descriptor was judged when it was opened for writing, and the kernel checks that it was. So this grants nothing:
 * it only gives the supervisor a last chance to keep the contents.
 */
int serve_cut(struct job *job)
{
    auto_place(place);
    struct change change = { CHANGE_WRITE, OP_TRUNCATE, &place, .spared = job->request.values[0] };
    int r = resolve_existing(job, &job->request.at, true, &place);
    bool loses_contents = r == 0 && S_ISREG(place.st.st_mode) && change.spared < (uint64_t)place.st.st_size;

    if (loses_contents && place.placement == PLACE_KNOWN &&
        policy_allows(job->broker->policy, place.path, NEED_CONTENT)) {
        r = job_make_change(job, &change, leave_to_kernel, NULL);
        if (r < 0)
            return r;
    }
    return job_continue(job);
}
