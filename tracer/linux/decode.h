/* Copies a call's arguments out of the caller, once, and checks them as the kernel does before it looks at a path. */
#pragma once

#include <limits.h>
#include <time.h>

#include "tracer/linux/abi/syscall_table.h"
#include "tracer/linux/caller.h"

/* The value of decode_call() for a call that succeeds with nothing to do. */
#define DECODED_NOTHING 1

struct operand {
    int fd;         /* where a relative path starts; the file itself for the next two */
    bool empty_ok;  /* AT_EMPTY_PATH */
    bool open_file; /* the call takes an open file, which O_PATH does not give */
    char path[PATH_MAX];
};

struct call_arguments {
    const struct syscall_row *row;
    const uint64_t *values; /* the arguments from the row's `value` on */
    unsigned flags;
    mode_t mode;
    uint64_t resolve; /* openat2()'s RESOLVE_ flags */
    bool only_regular;
    bool has_times;
    struct timespec times[2];
    void *data; /* an attribute's value, an ioctl's argument or a socket address */
    size_t size;
    int data_flags;
    struct operand at, to;
    char text[PATH_MAX]; /* a symbolic link's target or an attribute's name */
};

int decode_call(const struct caller *caller, const struct syscall_row *row, struct call_arguments *arguments);
void call_arguments_free(struct call_arguments *arguments);
