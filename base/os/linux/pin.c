#include "base/os/linux/pin.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/io.h"
#include "base/path.h"

int pin_below(int top, const char *path)
{
    struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS };

    path += strspn(path, "/");
    return or_errno(syscall(SYS_openat2, top, *path ? path : ".", &how, sizeof(how)));
}

int pin_parent_below(int top, const char *path)
{
    auto_free char *parent = path_parent(path);

    if (!parent)
        return -ENOMEM;
    return pin_below(top, parent);
}

int pin_in_image(const char *image, const char *path)
{
    struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
    auto_close int top = open(image, O_PATH | O_DIRECTORY | O_CLOEXEC);

    if (top < 0)
        return last_error();
    return or_errno(syscall(SYS_openat2, top, path, &how, sizeof(how)));
}

int make_below(int top, const char *path)
{
    auto_free char *names = strdup(path);
    auto_close int at = pin_below(top, "");

    if (!names)
        return -ENOMEM;
    for (char *rest = names, *name; at >= 0 && (name = strsep(&rest, "/"));) {
        auto_close int parent = take_fd(&at);

        at = pin_below(parent, name);
        if (at == -ENOENT) {
            /* Another run of the session may be making it too. */
            if (mkdirat(parent, name, 0755) < 0 && errno != EEXIST)
                at = last_error();
            else
                at = pin_below(parent, name);
        }
    }
    return take_fd(&at);
}

int open_file_below(int top, const char *path)
{
    auto_close int pin = pin_below(top, path);
    struct stat st;

    if (pin < 0)
        return pin;
    if (fstat(pin, &st) < 0)
        return last_error();
    if (!S_ISREG(st.st_mode))
        return -EINVAL;
    return or_errno(open(PIN_PATH(pin), O_RDONLY | O_CLOEXEC));
}

/* Most trapped calls need one, and snprintf() would cost them as much as a system call. */
struct pin_name pin_name(int fd)
{
    struct pin_name name = { "/proc/self/fd/" };
    char *digit = name.path + strlen("/proc/self/fd/");
    unsigned number = (unsigned)fd;

    for (unsigned rest = number; rest >= 10; rest /= 10)
        digit++;
    do
        *digit-- = (char)('0' + number % 10);
    while (number /= 10);
    return name;
}

size_t skip_unnamed_folders(int *folder)
{
    size_t levels = 0;
    char path[PATH_MAX];

    for (size_t stride = 64; stride > 1; stride /= 8) {
        auto_buf way_up = { 0 };

        for (size_t i = 0; i < stride; i++)
            buf_add_text(&way_up, "../");
        while (!way_up.failed) {
            auto_close int above = openat(*folder, way_up.data, O_PATH | O_CLOEXEC);

            if (above < 0 || read_link_at(AT_FDCWD, PIN_PATH(above), path, sizeof(path)) != -ENAMETOOLONG)
                break;
            close_fd(folder);
            *folder = take_fd(&above);
            levels += stride;
        }
    }
    return levels;
}

bool on_same_mount(int a, int b)
{
    struct statx first, second;

    return statx(a, "", AT_EMPTY_PATH, STATX_MNT_ID, &first) < 0 ||
           statx(b, "", AT_EMPTY_PATH, STATX_MNT_ID, &second) < 0 || first.stx_mnt_id == second.stx_mnt_id;
}
