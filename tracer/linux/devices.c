#include "tracer/linux/devices.h"

#include <fcntl.h>
#include <linux/major.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include "base/io.h"

static const struct {
    unsigned major, minor;
    enum device kind;
} known[] = {
    { MEM_MAJOR, 3, DEVICE_HARMLESS },        { MEM_MAJOR, 5, DEVICE_HARMLESS },
    { MEM_MAJOR, 7, DEVICE_HARMLESS },        { MEM_MAJOR, 8, DEVICE_HARMLESS },
    { MEM_MAJOR, 9, DEVICE_HARMLESS },        { TTYAUX_MAJOR, 0, DEVICE_OWN_TERMINAL },
    { TTYAUX_MAJOR, 2, DEVICE_NEW_TERMINAL },
};

static int note_if_stream(struct devices *devices, int fd)
{
    int r;

    if (fcntl(fd, F_GETFD) != 0 || !(fcntl(fd, F_GETFL) & O_ACCMODE))
        return 0;
    r = array_grow(&devices->streams, devices->stream_count, sizeof(*devices->streams));
    if (r == 0 && fstat(fd, &devices->streams[devices->stream_count]) == 0)
        devices->stream_count++;
    return r;
}

/* How many descriptors are open, if their numbers have no gap; else 0. From Linux 6.2 that is the folder's size. */
static int count_without_gap(int descriptors)
{
    struct stat st;

    if (fstat(descriptors, &st) < 0)
        return 0;
    for (int fd = 0; fd < st.st_size; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            return 0;
    return (int)st.st_size;
}

/* A listing of /proc/self/fd would be a thirtieth of stile's start-up. */
int devices_init(struct devices *devices, int descriptors)
{
    int count = count_without_gap(descriptors), r = 0;
    auto_strv names = { 0 };

    for (int fd = 0; r == 0 && fd < count; fd++)
        r = note_if_stream(devices, fd);
    if (!count)
        r = list_folder_at(descriptors, ".", &names);
    for (size_t i = 0; r == 0 && i < names.count; i++)
        r = note_if_stream(devices, (int)strtol(names.items[i], NULL, 10));
    return r;
}

enum device device_kind(const struct stat *st)
{
    if (!S_ISCHR(st->st_mode))
        return DEVICE_OTHER;
    for (size_t i = 0; i < COUNT(known); i++)
        if (st->st_rdev == makedev(known[i].major, known[i].minor))
            return known[i].kind;
    return major(st->st_rdev) == UNIX98_PTY_SLAVE_MAJOR ? DEVICE_PSEUDO_TERMINAL : DEVICE_OTHER;
}

bool devices_has_stream(const struct devices *devices, const struct stat *st)
{
    for (size_t i = 0; i < devices->stream_count; i++)
        if (devices->streams[i].st_dev == st->st_dev && devices->streams[i].st_ino == st->st_ino)
            return true;
    return false;
}

void devices_add_terminal(struct devices *devices, int master)
{
    unsigned number;

    if (ioctl(master, TIOCGPTN, &number) == 0 && number < MAX_TERMINALS)
        devices->made[number] = true;
}

bool devices_made_terminal(const struct devices *devices, const struct stat *st)
{
    return minor(st->st_rdev) < MAX_TERMINALS && devices->made[minor(st->st_rdev)];
}
