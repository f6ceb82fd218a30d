#include "base/os/linux/pin.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/io.h"

#define MAX_DEPTH 64

int pin_below(int top, const char *path)
{
    struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS };

    path += strspn(path, "/");
    return or_errno(syscall(SYS_openat2, top, *path ? path : ".", &how, sizeof(how)));
}

int pin_in_image(const char *image, const char *path)
{
    struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
    auto_close int top = open(image, O_PATH | O_DIRECTORY | O_CLOEXEC);

    return top < 0 ? last_error() : or_errno(syscall(SYS_openat2, top, path, &how, sizeof(how)));
}

int make_below(int top, const char *path)
{
    auto_free char *names = strdup(path);
    auto_close int at = names ? pin_below(top, "") : -ENOMEM;

    for (char *rest = names, *name; at >= 0 && (name = strsep(&rest, "/"));) {
        auto_close int parent = take_fd(&at);

        at = pin_below(parent, name);
        if (at == -ENOENT)
            at = mkdirat(parent, name, 0755) < 0 ? last_error() : pin_below(parent, name);
    }
    return take_fd(&at);
}

int open_folder(int at, const char *name)
{
    return or_errno(openat(at, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

/* What lies too deep is moved up into `top` under its inode's number, for a later pass. */
static int hoist(int top, int at, const char *name, const struct stat *st)
{
    char fresh[32];

    snprintf(fresh, sizeof(fresh), "deep-%llu", (unsigned long long)st->st_ino);
    return or_errno(renameat(at, name, top, fresh));
}

static int remove_entry(int top, int at, const char *name, int depth)
{
    auto_close int folder = -1;
    struct stat st;
    int r = 0;

    if (unlinkat(at, name, 0) == 0 || errno == ENOENT || unlinkat(at, name, AT_REMOVEDIR) == 0)
        return 0;
    if (errno != ENOTEMPTY || fstatat(at, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return last_error();
    if ((st.st_mode & S_IRWXU) != S_IRWXU && fchmodat(at, name, S_IRWXU, 0) < 0)
        return last_error();
    if (depth == MAX_DEPTH)
        return hoist(top, at, name, &st);
    folder = open_folder(at, name);
    do {
        auto_strv names = { 0 };

        r = folder < 0 ? folder : list_folder_at(folder, ".", &names);
        for (size_t i = 0; r == 0 && i < names.count; i++)
            r = remove_entry(depth ? top : folder, folder, names.items[i], depth + 1);
        if (r == 0)
            r = or_errno(unlinkat(at, name, AT_REMOVEDIR));
    } while (r == -ENOTEMPTY && !depth);
    return r;
}

int remove_tree(int at, const char *name)
{
    return remove_entry(-1, at, name, 0);
}
