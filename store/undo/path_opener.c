#include "store/undo/path_opener.h"

#include <fcntl.h>

#include "base/io.h"
#include "base/os/linux/pin.h"
#include "base/path.h"

void path_opener_forget(struct path_opener *opener)
{
    close_fd(&opener->folder);
    buf_cut(&opener->path, 0);
}

void path_opener_free(struct path_opener *opener)
{
    path_opener_forget(opener);
    buf_free(&opener->path);
}

int path_opener_folder(struct path_opener *opener, const char *path)
{
    size_t length = (size_t)(path_name(path) - path);

    if (*path != '/')
        return -EINVAL;
    if (opener->folder < 0 || opener->path.length > length ||
        memcmp(opener->path.data, path, opener->path.length) != 0) {
        path_opener_forget(opener);
        buf_add_char(&opener->path, '/');
        opener->folder = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
    }
    while (opener->folder >= 0 && opener->path.length < length) {
        size_t start = opener->path.length;
        auto_close int outer = take_fd(&opener->folder);

        buf_add(&opener->path, path + start, strcspn(path + start, "/"));
        if (opener->path.failed)
            return -ENOMEM;
        opener->folder = openat(outer, opener->path.data + start, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (opener->folder < 0)
            return last_error();
        buf_add_char(&opener->path, '/');
    }
    if (opener->folder < 0)
        return last_error();
    return opener->folder;
}

int path_opener_state(struct path_opener *opener, const char *path, struct file_state *ret,
                      struct file_details *ret_details)
{
    int folder = path_opener_folder(opener, path);

    if (folder < 0)
        return folder;
    return file_state_at(folder, path_name(path), ret, ret_details);
}

int path_opener_file(struct path_opener *opener, const char *path)
{
    struct file_state state;
    int r = path_opener_state(opener, path, &state, NULL);

    if (r < 0)
        return r;
    if (!S_ISREG(state.mode))
        return -EINVAL;
    return or_errno(openat(opener->folder, path_name(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
}

/* Appends the name that the folder `inner` has in `outer`. */
static int add_name_in(int outer, int inner, struct strv *names)
{
    auto_strv candidates = { 0 };
    struct stat wanted, st;
    int r;

    if (fstat(inner, &wanted) < 0)
        return last_error();
    r = list_folder_at(outer, ".", &candidates);
    for (size_t i = 0; r == 0 && i < candidates.count; i++)
        if (fstatat(outer, candidates.items[i], &st, AT_SYMLINK_NOFOLLOW) == 0 && inode_key(&st) == inode_key(&wanted))
            return strv_add(names, candidates.items[i]);
    if (r >= 0)
        return -ENOENT;
    return r;
}

/* Appends the name of `*folder`, and replaces that by the folder that holds it. */
static int climb(int *folder, struct strv *names)
{
    auto_close int inner = take_fd(folder);

    *folder = openat(inner, "..", O_PATH | O_CLOEXEC);
    return add_name_in(*folder, inner, names);
}

/* The kernel names nothing past PATH_MAX, so the names below the deepest folder that it does name are looked up. */
const char *place_whole_path(const struct place *place, struct buf *room)
{
    auto_close int at = -1, scout = -1;
    auto_strv names = { 0 };
    char top[PATH_MAX];
    int r;

    if (!place->abridged)
        return place->path;
    if (place->folder < 0 || strv_add(&names, place->name) < 0)
        return NULL;
    at = fcntl(place->folder, F_DUPFD_CLOEXEC, 0);
    scout = fcntl(place->folder, F_DUPFD_CLOEXEC, 0);
    for (size_t levels = skip_unnamed_folders(&scout); levels > 0; levels--)
        if (climb(&at, &names) < 0)
            return NULL;
    close_fd(&scout);
    while ((r = read_link_at(AT_FDCWD, PIN_PATH(at), top, sizeof(top))) == -ENAMETOOLONG)
        if (climb(&at, &names) < 0)
            return NULL;
    if (r < 0)
        return NULL;
    buf_add_text(room, top);
    for (size_t i = names.count; i-- > 0;)
        buf_printf(room, "/%s", names.items[i]);
    if (room->failed || room->length > MAX_PATH_LENGTH)
        return NULL;
    return room->data;
}
