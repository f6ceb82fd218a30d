/* From a pinned descriptor to the path that the policy judges. */
#include "base/inode_set.h"
#include "base/io.h"
#include "base/os/linux/proc.h"
#include "base/path.h"
#include "base/text.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/resolve.h"

static int path_of(const struct broker *broker, int fd, char *path)
{
    return read_link_at(broker->own_descriptors, PIN_LINK(fd), path, PATH_MAX);
}

static bool leads_to(const char *path, const struct stat *wanted)
{
    struct stat st;

    return lstat(path, &st) == 0 && st.st_dev == wanted->st_dev && st.st_ino == wanted->st_ino;
}

/* For a file on a detached or foreign mount, the kernel gives a path that starts at that mount's own top. */
static bool on_our_mount(int fd)
{
    auto_buf info = { 0 }, mounts = { 0 };
    const char *field;
    char text[32];

    snprintf(text, sizeof(text), "fdinfo/%d", fd);
    buf_add_char(&mounts, '\n');
    if (process_read(getpid(), text, &info) < 0 || process_read(getpid(), "mountinfo", &mounts) < 0)
        return false;
    field = strstr(buf_text(&info), "mnt_id:");
    if (!field)
        return false;
    snprintf(text, sizeof(text), "\n%ld ", strtol(field + strlen("mnt_id:"), NULL, 10));
    return strstr(buf_text(&mounts), text);
}

static enum placement check_path(int fd, const struct stat *st, char *path)
{
    if (*path != '/')
        return PLACE_NAMELESS;
    if (leads_to(path, st))
        return PLACE_KNOWN;
    if (ends_with(path, DELETED_MARK) && st->st_nlink == 0 && !S_ISDIR(st->st_mode)) {
        path[strlen(path) - strlen(DELETED_MARK)] = '\0';
        return PLACE_NAMELESS;
    }
    /* It was renamed just now, has lost this one of its names, or lies behind a folder that we may not search. */
    if (ends_with(path, DELETED_MARK) && access(path, F_OK) < 0 && errno == ENOENT)
        path[strlen(path) - strlen(DELETED_MARK)] = '\0';
    return on_our_mount(fd) ? PLACE_KNOWN : PLACE_LOST;
}

/* The kernel names nothing past PATH_MAX. The deepest folder that it does name decides, or trap_may() refuses. */
static enum placement place_deep_folder(const struct broker *broker, int fd, char *path)
{
    auto_close int at = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    enum placement placement;
    struct stat st;
    int r;

    skip_unnamed_folders(&at);
    do {
        int up = openat(at, "..", O_PATH | O_CLOEXEC);

        close_fd(&at);
        at = up;
        if (at < 0)
            r = last_error();
        else
            r = path_of(broker, at, path);
    } while (r == -ENAMETOOLONG);
    if (r < 0 || fstat(at, &st) < 0) {
        copy_text(path, PATH_MAX, "...");
        return PLACE_LOST;
    }
    placement = check_path(at, &st, path);
    copy_text(path + strlen(path), sizeof("/..."), "/...");
    return placement;
}

void remember_if_deep(struct broker *broker, const struct place *place, int fd)
{
    struct deep_files *deep = &broker->deep_files;
    struct stat st;

    if (fd >= 0 && strlen(place->path) > PATH_MAX - PLACE_NAME_MAX && fstat(fd, &st) == 0)
        deep->keys[deep->count++ % COUNT(deep->keys)] = inode_key(&st);
}

static bool is_writable_deep_file(const struct broker *broker, const struct stat *st)
{
    for (size_t i = 0; i < COUNT(broker->deep_files.keys); i++)
        if (broker->deep_files.keys[i] == inode_key(st))
            return true;
    return st->st_nlink == 0;
}

void place_locate(const struct broker *broker, struct place *place)
{
    int fd = place->folder >= 0 ? place->folder : place->fd;
    struct stat st = place->st;
    size_t length;
    int r = 0;

    if (fd != place->fd)
        r = or_errno(fstat(fd, &st));
    if (r == 0)
        r = path_of(broker, fd, place->path);
    place->abridged = r < 0;
    if (r == 0) {
        place->placement = check_path(fd, &st, place->path);
    } else if (r == -ENAMETOOLONG && S_ISDIR(st.st_mode)) {
        place->placement = place_deep_folder(broker, fd, place->path);
    } else {
        if (fd == place->fd && is_writable_deep_file(broker, &st))
            place->placement = PLACE_NAMELESS;
        else
            place->placement = PLACE_LOST;
        copy_text(place->path, PATH_MAX, "...");
    }
    if (place->folder < 0)
        return;
    if (place->placement == PLACE_NAMELESS)
        place->placement = PLACE_LOST;
    if (text_equal(place->path, "/"))
        length = 0;
    else
        length = strlen(place->path);
    place->path[length] = '/';
    copy_text(place->path + length + 1, sizeof(place->path) - length - 1, place->name);
}

void follow_moved_projects(const struct broker *broker, struct place *place)
{
    const struct strv *projects = &broker->policy->projects;

    if (place->placement != PLACE_KNOWN || policy_project_of(broker->policy, place->path))
        return;
    for (size_t i = 0; i < projects->count; i++) {
        auto_free char *known = NULL;
        char now[PATH_MAX];
        const char *rest = NULL;

        if (path_of(broker, broker->projects[i], now) == 0)
            rest = path_below(place->path, now);
        if (!rest || text_equal(now, "/"))
            continue;
        known = path_join(projects->items[i], rest);
        if (!known || !copy_text(place->path, sizeof(place->path), known))
            place->placement = PLACE_LOST;
        return;
    }
}

bool place_locate_again(struct place *place)
{
    const struct broker *broker = place->resolver;
    int folder = place->folder;
    char path[PATH_MAX];

    if (place->fd >= 0 && path_of(broker, place->fd, path) == 0 && ends_with(path, DELETED_MARK) &&
        !leads_to(path, &place->st))
        return false;
    if (place->renames == broker->renames)
        return true;
    place->renames = broker->renames;
    /* A pinned file may have another name by now. */
    if (place->fd >= 0)
        place->folder = -1;
    place_locate(broker, place);
    follow_moved_projects(broker, place);
    place->folder = folder;
    return true;
}
