#include "tracer/linux/resolve.h"

#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "tracer/linux/abi/kernel.h"

#define NEEDS_WALK 1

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

static int pin_folder(int start, const char *path, uint64_t limits)
{
    struct open_how how = { O_PATH | O_DIRECTORY | O_CLOEXEC, 0, limits };

    return or_errno(syscall(SYS_openat2, start, path, &how, sizeof(how)));
}

/* Links such as /bin are the same for everybody. A way that stays on one mount cannot have passed /proc/self. */
static int open_folder_by_links(int start, const char *path)
{
    auto_close int fd = pin_folder(start, path, RESOLVE_NO_MAGICLINKS | RESOLVE_NO_XDEV);
    struct stat st;

    if (fd < 0 || fstat(fd, &st) != 0 || in_procfs(fd, &st))
        return -ELOOP;
    return take_fd(&fd);
}

/* Most paths mean the same to the supervisor as to the caller, so the kernel resolves their folder in one call. */
static int resolve_plainly(struct trap *trap, int *start, const char *path, enum lookup lookup, struct place *place)
{
    const char *name = path_name(path);
    size_t length = (size_t)(name - path);
    bool linked;
    int r;

    if (!*name || word_in_list(name, ". ..") || !copy_text(place->name, NAME_MAX + 1, name) || trap->broker->chrooted ||
        trap->arguments.resolve)
        return NEEDS_WALK;
    copy_text(place->path, length + 1, path);
    if (length)
        r = pin_folder(*start, place->path, RESOLVE_NO_SYMLINKS);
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

static int resolve_path(struct trap *trap, const struct operand *operand, enum lookup lookup, struct place *place)
{
    bool from_root = *operand->path == '/' && !(trap->arguments.resolve & RESOLVE_IN_ROOT);
    auto_close int start = -1;
    int r;

    if (!from_root)
        start = caller_pin(&trap->caller, operand->fd);
    if (start < 0 && !from_root)
        r = start;
    else
        r = trap_act_as_caller(trap);
    if (r == 0)
        r = resolve_plainly(trap, &start, operand->path, lookup, place);
    if (r != NEEDS_WALK)
        return r;
    return path_walk(trap, start, operand->path, lookup, place);
}

int path_resolve(struct trap *trap, const struct operand *operand, enum lookup lookup, struct place *place)
{
    int r;

    place->refresh = place_locate_again;
    place->resolver = trap->broker;
    place->renames = trap->broker->renames;
    /* A caller that changed its ids may no longer open its own entries in /proc. */
    trap_act_as_supervisor(trap);
    if (*operand->path)
        r = resolve_path(trap, operand, lookup, place);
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

int path_resolve_existing(struct trap *trap, const struct operand *operand, bool follow, struct place *place)
{
    int r = path_resolve(trap, operand, follow ? LOOKUP_FOLLOW : LOOKUP_NOFOLLOW, place);

    if (r < 0)
        return r;
    if (!place->exists)
        return -ENOENT;
    if (place->slash && !S_ISDIR(place->st.st_mode))
        return -ENOTDIR;
    return 0;
}
