/* Copies to and from another process's memory, also where a container refuses process_vm_readv(). */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* All of it or an error: -EFAULT for a bad address, -ESRCH, or -EPERM if the process may not be read at all. */
int memory_read(pid_t tid, uint64_t address, void *to, size_t size);
int memory_write(pid_t tid, uint64_t address, const void *from, size_t size);
