/* Path resolution one name at a time: symbolic links, /proc as the caller sees it, its root, and openat2()'s limits. */
#include <linux/openat2.h>
#include <sys/fsuid.h>

#include "base/io.h"
#include "base/os/linux/proc.h"
#include "base/text.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/deep_rules.h"
#include "tracer/linux/members.h"
#include "tracer/linux/resolve.h"

#define MAX_LINKS 40
#define PROC_ROOT_INODE 1
#define SCOPED (RESOLVE_BENEATH | RESOLVE_IN_ROOT)

struct walker {
    struct trap *trap;
    uint64_t limits;
    int root, at;
    int links;
    bool knows_root; /* the kernel looks it up only when it must, and until then takes it for another mount */
    const char *rest;
    char *spliced; /* owns `rest` once a link has been followed */
};

static void walker_free(struct walker *walker)
{
    close_fd(&walker->root);
    close_fd(&walker->at);
    free(walker->spliced);
}

static bool same_spot(int a, int b, bool only_mount)
{
    struct statx first, second;

    if (statx(a, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &first) < 0 ||
        statx(b, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &second) < 0)
        return false;
    return first.stx_mnt_id == second.stx_mnt_id &&
           (only_mount || (first.stx_ino == second.stx_ino && first.stx_dev_major == second.stx_dev_major &&
                           first.stx_dev_minor == second.stx_dev_minor));
}

/* Takes over `fd`, which may be a -errno. */
static int move_to(struct walker *walker, int fd)
{
    auto_close int next = fd;

    if (next < 0)
        return next;
    if ((walker->limits & RESOLVE_NO_XDEV) && walker->at >= 0 && !same_spot(walker->at, next, true))
        return -EXDEV;
    close_fd(&walker->at);
    walker->at = take_fd(&next);
    return 0;
}

static int move_to_root(struct walker *walker)
{
    if ((walker->limits & RESOLVE_BENEATH) || ((walker->limits & RESOLVE_NO_XDEV) && !walker->knows_root))
        return -EXDEV;
    return move_to(walker, or_errno(fcntl(walker->root, F_DUPFD_CLOEXEC, 0)));
}

/* The process whose part of /proc the walker is in, or 0. */
static pid_t proc_owner(const struct walker *walker)
{
    const struct broker *broker = walker->trap->broker;
    struct stat here, ours;
    const char *rest;
    char path[128];

    if (fstat(walker->at, &here) < 0 || fstat(broker->own_descriptors, &ours) < 0 || here.st_dev != ours.st_dev ||
        read_link_at(broker->own_descriptors, PIN_LINK(walker->at), path, sizeof(path)) < 0)
        return 0;
    rest = after_prefix(path, "/proc/");
    if (!rest)
        return 0;
    return (pid_t)strtol(rest, NULL, 10);
}

static bool is_caller(const struct walker *walker, pid_t pid)
{
    return pid == walker->trap->caller.tid || pid == caller_pid(&walker->trap->caller);
}

/* The kernel lets a process into its own /proc entries whoever owns them; borrowed ids alone would not get in. */
static int open_name(const struct walker *walker, const char *name, int flags)
{
    auto_close int fd = or_errno(openat(walker->at, name, O_PATH | O_CLOEXEC | flags));
    int r;

    if (fd != -EACCES || !walker->trap->borrowed_ids || !is_caller(walker, proc_owner(walker)))
        return take_fd(&fd);
    trap_act_as_supervisor(walker->trap);
    fd = or_errno(openat(walker->at, name, O_PATH | O_CLOEXEC | flags));
    r = trap_act_as_caller(walker->trap);
    if (r < 0)
        return r;
    return take_fd(&fd);
}

static int splice_target(struct walker *walker, const char *target)
{
    char *path = format_text("%s%s", target, walker->rest);

    if (!path)
        return -ENOMEM;
    free(walker->spliced);
    walker->rest = walker->spliced = path;
    if (*target != '/')
        return 0;
    return move_to_root(walker);
}

/* A magic link leads to an open file, whatever its text says. */
static int jump(struct walker *walker, const char *name)
{
    pid_t owner = proc_owner(walker);

    if (walker->limits & (RESOLVE_NO_MAGICLINKS | SCOPED))
        return walker->limits & RESOLVE_NO_MAGICLINKS ? -ELOOP : -EXDEV;
    if (!is_caller(walker, owner) && !is_member_of_sandbox(owner))
        return -EACCES;
    return move_to(walker, open_name(walker, name, 0));
}

/* Returns 1 after a magic link, where the walker stands on the file itself. */
static int follow_link(struct walker *walker, const char *name, int link, const struct stat *st, bool last)
{
    struct caller *caller = &walker->trap->caller;
    char target[PATH_MAX];
    struct stat folder;
    int r;

    if (++walker->links > MAX_LINKS || (walker->limits & RESOLVE_NO_SYMLINKS))
        return -ELOOP;
    if (in_procfs(link, st)) {
        if (fstat(walker->at, &folder) < 0)
            return last_error();
        if (folder.st_ino != PROC_ROOT_INODE) {
            r = jump(walker, name);
            if (r < 0)
                return r;
            return 1;
        }
        if (word_in_list(name, "self thread-self")) {
            snprintf(target, sizeof(target), *name == 's' ? "%d" : "%d/task/%d", caller_pid(caller), caller->tid);
            return splice_target(walker, target);
        }
    }
    /* Whether fs.protected_symlinks forbids somebody else's link in a sticky folder is the kernel's to say. */
    if (last && fstat(walker->at, &folder) == 0 && (folder.st_mode & S_ISVTX) &&
        st->st_uid != (uid_t)setfsuid((uid_t)-1) && faccessat(walker->at, name, F_OK, AT_EACCESS) < 0 &&
        errno == EACCES)
        return -EACCES;
    if (!may_follow_link(walker->trap, walker->at, name))
        return TRAP_REFUSED;
    r = read_link_at(link, "", target, sizeof(target));
    if (r < 0)
        return r;
    return splice_target(walker, target);
}

static int step_dots(struct walker *walker, const char *name)
{
    walker->knows_root |= text_equal(name, "..");
    if (text_equal(name, "..") && same_spot(walker->at, walker->root, false)) {
        int r = move_to(walker, open_name(walker, ".", O_DIRECTORY));

        if (r == 0 && (walker->limits & RESOLVE_BENEATH))
            return -EXDEV;
        return r;
    }
    return move_to(walker, open_name(walker, name, O_DIRECTORY));
}

/* The walk ends on what the walker stands on. */
static int arrive(struct walker *walker, struct place *place)
{
    place->fd = take_fd(&walker->at);
    place->exists = true;
    if (fstat(place->fd, &place->st) < 0)
        return last_error();
    return 1;
}

static int arrive_at_name(struct walker *walker, enum lookup lookup, struct place *place)
{
    int r;

    place->folder = take_fd(&walker->at);
    r = place_inspect_name(lookup, place);
    if (r < 0)
        return r;
    return 1;
}

/* Takes one name off the path. Returns 1 when the place is filled in. */
static int step(struct walker *walker, enum lookup lookup, struct place *place)
{
    const char *start = walker->rest + strspn(walker->rest, "/");
    size_t length = strcspn(start, "/");
    bool last = !start[length + strspn(start + length, "/")];
    auto_close int next = -1;
    int r;

    if (length > sizeof(place->name) - 2)
        return -ENAMETOOLONG;
    copy_text(place->name, length + 1, start);
    walker->rest = start + length;
    place->slash = last && *walker->rest == '/';
    place->dots = !length || word_in_list(place->name, ". ..");
    if (last && lookup == LOOKUP_NAME) {
        if (!length)
            copy_text(place->name, sizeof(place->name), "/");
        return arrive_at_name(walker, lookup, place);
    }
    if (place->dots) {
        if (length)
            r = step_dots(walker, place->name);
        else
            r = 0;
        if (r != 0 || !last)
            return r;
        return arrive(walker, place);
    }
    next = open_name(walker, place->name, O_NOFOLLOW);
    if (next == -ENOENT && last) {
        place->folder = take_fd(&walker->at);
        return 1;
    }
    if (next < 0)
        return next;
    if (fstat(next, &place->st) < 0)
        return last_error();
    if (S_ISLNK(place->st.st_mode) && (!last || place->slash || lookup == LOOKUP_FOLLOW)) {
        r = follow_link(walker, place->name, next, &place->st, last);
        place->by_descriptor = r == 1 && last;
        if (place->by_descriptor)
            return arrive(walker, place);
        if (r < 0)
            return r;
        return 0;
    }
    if (!last && !S_ISDIR(place->st.st_mode))
        return -ENOTDIR;
    if (!last)
        return move_to(walker, take_fd(&next));
    place->folder = fcntl(walker->at, F_DUPFD_CLOEXEC, 0);
    if (place->folder < 0)
        return last_error();
    r = move_to(walker, take_fd(&next));
    if (r < 0)
        return r;
    return arrive(walker, place);
}

static int open_root(struct trap *trap, int start)
{
    auto_close int root = -1;
    int r;

    if (trap->arguments.resolve & SCOPED)
        return or_errno(fcntl(start, F_DUPFD_CLOEXEC, 0));
    if (!trap->broker->chrooted)
        return or_errno(open("/", O_PATH | O_CLOEXEC));
    trap_act_as_supervisor(trap);
    root = process_open(trap->caller.tid, "root", O_PATH);
    r = trap_act_as_caller(trap);
    if (r < 0)
        return r;
    return take_fd(&root);
}

int path_walk(struct trap *trap, int start, const char *path, enum lookup lookup, struct place *place)
{
    CLEANUP(walker_free) struct walker walker = { trap, trap->arguments.resolve, -1, -1, .rest = path };
    int r;

    if (*path == '/' && (walker.limits & RESOLVE_BENEATH))
        return -EXDEV;
    walker.knows_root = *path == '/' || (walker.limits & SCOPED);
    walker.root = open_root(trap, start);
    if (walker.root < 0)
        return walker.root;
    if (*path == '/')
        r = move_to_root(&walker);
    else
        r = move_to(&walker, or_errno(fcntl(start, F_DUPFD_CLOEXEC, 0)));
    while (r == 0)
        r = step(&walker, lookup, place);
    if (r < 0)
        return r;
    return 0;
}
