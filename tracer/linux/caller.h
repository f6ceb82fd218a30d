/* The thread that made a trapped call: its memory, descriptors, status and signals. */
#pragma once

#include "base/buf.h"
#include "tracer/linux/call.h"

/* How often a call that waits looks for signals to its caller. */
#define CALLER_POLL_MS 25

struct caller {
    const struct call *call;
    pid_t tid;
    struct buf status; /* /proc/TID/status, read when first needed */
    int status_error;  /* why that failed */
    unsigned signalled_polls;
    bool waited;
    int interruption; /* the -errno that ended a wait, which is then the call's answer */
};

void caller_free(struct caller *caller);

void caller_handles_free(struct caller_handles *handles);

/* These give -EFAULT for a bad address, as the call would, and -EPERM if the caller cannot be read at all. */
int caller_read(const struct caller *caller, uint64_t address, void *to, size_t size);
/* -ENAMETOOLONG if the string does not fit. */
int caller_read_string(const struct caller *caller, uint64_t address, char *to, size_t size);

/* Pins what a descriptor of the caller's, or AT_FDCWD, refers to. The descriptor is for looking at the file only. */
int caller_pin(const struct caller *caller, int fd);

/* Likewise, but -EBADF unless it is open for reading or writing. `ret_borrowed`: this is the very open file. */
int caller_pin_open(const struct caller *caller, int fd, bool *ret_borrowed);

/* The caller's very open file, by pidfd_getfd(), which containers may refuse. */
int caller_borrow(struct caller *caller, int fd);

/* What follows `name` ("Uid") in the caller's status, up to the end of the file; NULL if it cannot be read. */
const char *caller_status(struct caller *caller, const char *name);
/* The -errno for a call that cannot be served after such a NULL. */
int caller_status_error(const struct caller *caller);

/* The id of the caller's process, or its thread's if that cannot be read. */
pid_t caller_pid(struct caller *caller);

pid_t caller_parent(struct caller *caller);
int caller_umask(struct caller *caller);

/*
 * For a call that waits, every CALLER_POLL_MS: 0, or the -errno to answer because the caller is gone or has a signal
 * to handle. The latter restarts the call afterwards, if the handler asks for that. In a `patient` wait, which is one
 * that the call would not have outside, a signal that has a handler stays pending unless it asks the process to end or
 * stop.
 */
int caller_interrupted(struct caller *caller, bool patient);
