#include "base/os/linux/copy.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <linux/limits.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/number_map.h"
#include "base/os/linux/pin.h"

#define SAMPLES 16
#define SAMPLE_SIZE 4096

static int copy_range(int from, int to, off_t start, off_t end)
{
    if (lseek(to, start, SEEK_SET) < 0)
        return last_error();
    while (start < end) {
        ssize_t count = sendfile(to, from, &start, (size_t)(end - start));

        if (count <= 0)
            return or_errno(count);
    }
    return 0;
}

int copy_contents(int from, int to)
{
    struct stat st;
    int r = 0;

    if (ioctl(to, FICLONE, from) == 0)
        return 0;
    if (fstat(from, &st) < 0)
        return last_error();
    for (off_t start, end = 0; r == 0 && end < st.st_size;) {
        start = lseek(from, end, SEEK_DATA);
        if (start < 0 && errno != ENXIO)
            return last_error();
        if (start < 0)
            return or_errno(ftruncate(to, st.st_size));
        end = lseek(from, start, SEEK_HOLE);
        if (end < 0)
            return last_error();
        r = copy_range(from, to, start, end);
    }
    return r;
}

void copy_attributes(int from, int to)
{
    auto_free char *names = NULL;
    ssize_t length = 0;

    if (flistxattr(from, NULL, 0) > 0)
        names = malloc(XATTR_LIST_MAX + XATTR_SIZE_MAX);
    if (names)
        length = flistxattr(from, names, XATTR_LIST_MAX);
    for (ssize_t at = 0; at < length; at += (ssize_t)strlen(names + at) + 1) {
        ssize_t size = fgetxattr(from, names + at, names + XATTR_LIST_MAX, XATTR_SIZE_MAX);

        if (size >= 0)
            fsetxattr(to, names + at, names + XATTR_LIST_MAX, (size_t)size, 0);
    }
}

bool equal_contents(int a, int b)
{
    char first[32768], second[sizeof(first)];

    for (off_t at = 0;; at += (off_t)sizeof(first)) {
        ssize_t count = pread(a, first, sizeof(first), at);

        if (count < 0 || pread(b, second, sizeof(second), at) != count || memcmp(first, second, (size_t)count) != 0)
            return false;
        if (count < (ssize_t)sizeof(first))
            return true;
    }
}

uint32_t sample_contents(int fd, uint64_t length)
{
    auto_close int file = open(PIN_PATH(fd), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    char block[SAMPLE_SIZE];
    size_t size;
    uint64_t hash = 0;

    if (length < sizeof(block))
        size = (size_t)length;
    else
        size = sizeof(block);
    for (uint64_t i = 0; i < SAMPLES; i++) {
        uint64_t at = i + 1 == SAMPLES ? length - size : (length - size) / (SAMPLES - 1) * i;
        ssize_t count = pread(file, block, size, (off_t)at);

        hash = hash_bytes(hash, block, (size_t)LARGER(count, 0));
    }
    return (uint32_t)hash;
}
