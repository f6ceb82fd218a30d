#include "tracer/linux/resolve.h"

#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/io.h"
#include "base/os/linux/proc.h"
#include "base/path.h"
#include "base/text.h"
#include "tracer/linux/abi/kernel.h"

#define NEEDS_WALK 1
#define NEEDS_FOLDER 2

/*
 * Links such as /bin are the same for everybody. A way that stays on one mount, and does not end in /proc, cannot have
 * passed /proc/self.
 */
#define ONLY_PLAIN_LINKS (RESOLVE_NO_MAGICLINKS | RESOLVE_NO_XDEV)

bool in_procfs(int fd, const struct stat *st)
{
    struct statfs fs;

    /* fstatfs() can be slow on network file systems, and stat's fields rule out nearly all of those. */
    if (major(st->st_dev) != 0 || st->st_blksize != 1024)
        return false;
    return fstatfs(fd, &fs) < 0 || fs.f_type == PROC_SUPER_MAGIC;
}

int place_inspect_name(enum lookup lookup, struct place *place)
{
    int r;

    if (lookup == LOOKUP_NAME) {
        r = or_errno(fstatat(place->folder, place->name, &place->st, AT_SYMLINK_NOFOLLOW));
    } else {
        place->fd = openat(place->folder, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
        if (place->fd < 0)
            r = last_error();
        else
            r = or_errno(fstat(place->fd, &place->st));
    }
    place->exists = r == 0;
    return r == -ENOENT ? 0 : r;
}

static bool is_normal(const char *path)
{
    return *path == '/' && !strstr(path, "//") && !strstr(path, "/./") && !strstr(path, "/../");
}

static int pin_within_limits(int start, const char *path, int flags, uint64_t limits)
{
    struct open_how how = { (uint64_t)(O_PATH | O_CLOEXEC | flags), 0, limits };

    return or_errno(syscall(SYS_openat2, start, path, &how, sizeof(how)));
}

static int open_folder_by_links(int start, const char *path)
{
    auto_close int fd = pin_within_limits(start, path, O_DIRECTORY, ONLY_PLAIN_LINKS);
    struct stat st;

    if (fd < 0 || fstat(fd, &st) != 0 || in_procfs(fd, &st))
        return -ELOOP;
    return take_fd(&fd);
}

/* Whether the path ends in a name, and starts where it would for the supervisor. */
static bool is_plain(const struct trap *trap, const char *path)
{
    const char *name = path_name(path);

    return *name && !text_equal(name, ".") && !text_equal(name, "..") && !trap->broker->chrooted &&
           !trap->arguments.resolve;
}

/* Most paths mean the same to the supervisor as to the caller, so the kernel resolves their folder in one call. */
static int resolve_plainly(struct trap *trap, int *start, const char *path, enum lookup lookup, struct place *place)
{
    const char *name = path_name(path);
    size_t length = (size_t)(name - path);
    bool linked;
    int r;

    if (!is_plain(trap, path) || !copy_text(place->name, NAME_MAX + 1, name))
        return NEEDS_WALK;
    copy_text(place->path, length + 1, path);
    if (length)
        r = pin_within_limits(*start, place->path, O_DIRECTORY, RESOLVE_NO_SYMLINKS);
    else
        r = take_fd(start);
    linked = r == -ELOOP;
    if (linked)
        r = open_folder_by_links(*start, place->path);
    if (r == -ENOENT || r == -ENOTDIR)
        return r;
    if (r < 0)
        return NEEDS_WALK;
    place->folder = r;
    r = place_inspect_name(lookup, place);
    if (r == -EACCES || (r == 0 && place->exists && S_ISLNK(place->st.st_mode) && lookup == LOOKUP_FOLLOW)) {
        if (!length)
            *start = take_fd(&place->folder);
        place_free(place);
        place->exists = false;
        return NEEDS_WALK;
    }
    if (r == 0 && !linked && is_normal(path)) {
        copy_text(place->path, PATH_MAX, path);
        place->placement = PLACE_KNOWN;
    }
    return r;
}

/* Likewise the whole path. What is unusual in any way is left to the resolution by its folder. */
static int resolve_whole(struct trap *trap, int start, const char *path, enum lookup lookup, struct place *place)
{
    int flags = lookup == LOOKUP_FOLLOW ? 0 : O_NOFOLLOW;
    auto_close int fd = pin_within_limits(start, path, flags, RESOLVE_NO_SYMLINKS);
    bool linked = fd == -ELOOP;

    /* A rule with ** is held against the links on the way too. */
    if (linked && !trap->broker->policy->protects_deep)
        fd = pin_within_limits(start, path, flags, ONLY_PLAIN_LINKS);
    if ((fd == -ENOENT || fd == -ENOTDIR) && !linked)
        return fd;
    if (fd < 0 || fstat(fd, &place->st) < 0 || (linked && in_procfs(fd, &place->st)))
        return NEEDS_FOLDER;
    place->fd = take_fd(&fd);
    if (!linked && is_normal(path)) {
        copy_text(place->path, PATH_MAX, path);
        place->placement = PLACE_KNOWN;
    } else {
        place_locate(trap->broker, place);
    }
    if (place->placement != PLACE_KNOWN || place->abridged || ends_with(place->path, DELETED_MARK)) {
        place_free(place);
        place->placement = PLACE_LOST;
        place->abridged = false;
        return NEEDS_FOLDER;
    }
    copy_text(place->name, sizeof(place->name), path_name(place->path));
    place->exists = true;
    return 0;
}

static int resolve_descriptor(struct trap *trap, const struct operand *operand, struct place *place)
{
    if (operand->open_file)
        place->fd = caller_pin_open(&trap->caller, operand->fd, &place->is_open);
    else
        place->fd = caller_pin(&trap->caller, operand->fd);
    if (place->fd < 0)
        return take_fd(&place->fd);
    place->exists = place->by_descriptor = true;
    if (fstat(place->fd, &place->st) < 0)
        return last_error();
    return trap_act_as_caller(trap);
}

static int resolve_path(struct trap *trap, const struct operand *operand, enum lookup lookup, bool needs_folder,
                        struct place *place)
{
    bool from_root = *operand->path == '/' && !(trap->arguments.resolve & RESOLVE_IN_ROOT);
    auto_close int start = -1;
    int r;

    if (!from_root)
        start = caller_pin(&trap->caller, operand->fd);
    if (start < 0 && !from_root)
        return start;
    r = trap_act_as_caller(trap);
    if (r < 0)
        return r;
    r = NEEDS_FOLDER;
    if (!needs_folder && is_plain(trap, operand->path))
        r = resolve_whole(trap, start, operand->path, lookup, place);
    if (r == NEEDS_FOLDER)
        r = resolve_plainly(trap, &start, operand->path, lookup, place);
    if (r == NEEDS_WALK)
        r = path_walk(trap, start, operand->path, lookup, place);
    return r;
}

static int resolve(struct trap *trap, const struct operand *operand, enum lookup lookup, bool needs_folder,
                   struct place *place)
{
    int r;

    place->refresh = place_locate_again;
    place->resolver = trap->broker;
    place->renames = trap->broker->renames;
    /* A caller that changed its ids may no longer open its own entries in /proc. */
    trap_act_as_supervisor(trap);
    if (*operand->path)
        r = resolve_path(trap, operand, lookup, needs_folder, place);
    else if (operand->open_file || operand->empty_ok)
        r = resolve_descriptor(trap, operand, place);
    else
        r = -ENOENT;
    if (r < 0)
        return r;
    if (place->placement == PLACE_LOST)
        place_locate(trap->broker, place);
    follow_moved_projects(trap->broker, place);
    return 0;
}

static int resolve_existing(struct trap *trap, const struct operand *operand, bool follow, bool needs_folder,
                            struct place *place)
{
    int r = resolve(trap, operand, follow ? LOOKUP_FOLLOW : LOOKUP_NOFOLLOW, needs_folder, place);

    if (r < 0)
        return r;
    if (!place->exists)
        return -ENOENT;
    if (place->slash && !S_ISDIR(place->st.st_mode))
        return -ENOTDIR;
    return 0;
}

int path_resolve(struct trap *trap, const struct operand *operand, enum lookup lookup, struct place *place)
{
    return resolve(trap, operand, lookup, true, place);
}

int path_resolve_existing(struct trap *trap, const struct operand *operand, bool follow, struct place *place)
{
    return resolve_existing(trap, operand, follow, true, place);
}

int path_resolve_file(struct trap *trap, const struct operand *operand, bool follow, struct place *place)
{
    return resolve_existing(trap, operand, follow, false, place);
}
