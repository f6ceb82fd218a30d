#include "tracer/linux/memory.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/uio.h>

#include "base/cleanup.h"
#include "base/os/linux/proc.h"

/* The file is never kept open: it stays with the memory that the process had then, which an exec replaces. */
static int copy_through_proc(pid_t tid, uint64_t address, void *bytes, size_t size, bool write)
{
    auto_close int fd = process_open(tid, "mem", write ? O_WRONLY : O_RDONLY);
    ssize_t count;

    if (fd == -ENOENT || fd == -ESRCH)
        return -ESRCH;
    if (fd == -EACCES)
        return -EPERM;
    if (fd < 0)
        return fd;
    if (write)
        count = pwrite(fd, bytes, size, (off_t)address);
    else
        count = pread(fd, bytes, size, (off_t)address);
    if (count != (ssize_t)size)
        return -EFAULT;
    return 0;
}

static int copy(pid_t tid, uint64_t address, void *bytes, size_t size, bool write)
{
    struct iovec local = { bytes, size }, remote = { (void *)(uintptr_t)address, size };
    ssize_t count;

    if (size == 0)
        return 0;
    if (write)
        count = process_vm_writev(tid, &local, 1, &remote, 1, 0);
    else
        count = process_vm_readv(tid, &local, 1, &remote, 1, 0);
    if (count >= 0 && (size_t)count != size)
        return -EFAULT;
    if (count >= 0)
        return 0;
    if (errno == EFAULT || errno == ESRCH)
        return last_error();
    return copy_through_proc(tid, address, bytes, size, write);
}

int memory_read(pid_t tid, uint64_t address, void *to, size_t size)
{
    return copy(tid, address, to, size, false);
}

int memory_write(pid_t tid, uint64_t address, const void *from, size_t size)
{
    return copy(tid, address, (void *)from, size, true);
}
