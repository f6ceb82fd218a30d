/* A trapped system call and its answer, as every back end hands them to the broker. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "tracer/linux/abi/registers.h"

struct call;

struct added_flags {
    unsigned position; /* of the argument, from 0 */
    uint32_t bits;
};

struct replacement {
    int fd;     /* the broker's, which stays so */
    int target; /* the caller's */
    bool close_on_exec;
};

struct call_ops {
    /* Whether the thread is still in this call, so that all that was read by its id was its own. */
    bool (*waits)(const struct call *call);
    /* Says that serving the call is about to take long. */
    void (*blocks)(const struct call *call);
    /* The thread's registers, or as many as can be had. It may handle signals meanwhile, and so leave the call. */
    int (*registers)(const struct call *call, struct registers *ret);
    /* Arranges for the call to go on with more flags. After a 0, the reply must be REPLY_WITH_FLAGS. */
    int (*add_flags)(const struct call *call, struct added_flags flags);
    /* Replaces one of the caller's descriptors, at the latest with the reply. That must be a REPLY_RESULT. */
    int (*replace_descriptor)(const struct call *call, struct replacement replacement);
    /* Optional. Answers an exec with REPLY_SETTLED while its serving goes on. That must then be the reply. */
    void (*let_exec_begin)(const struct call *call);

    /* The rest is NULL where no signal can interrupt a call on its way to the broker. */

    /* Says that the process is about to have a handler without SA_RESTART. */
    void (*watch_signals)(const struct call *call);
    /* Leaves a thread free for the debugger that the caller is. 0, or the -errno to answer. */
    int (*release)(const struct call *call, pid_t tid);
    /* Whether a thread of `process` has to leave its call in order to stop, though it shows no pending signal. */
    bool (*must_stop)(const struct call *call, pid_t process);
};

/*
 * Handles on the latest caller, which a serving thread keeps from call to call to spare the look-ups in /proc. They
 * hold no facts: each use asks the kernel, and fails once that thread is gone.
 */
struct caller_handles {
    pid_t tid;
    int pidfd, folder, status; /* the folder is /proc/TID */
};

#define NO_CALLER_HANDLES ((struct caller_handles){ .pidfd = -1, .folder = -1, .status = -1 })

struct call {
    const struct call_ops *ops;
    pid_t tid;
    uint32_t arch;
    int nr;
    uint64_t args[6];
    struct caller_handles *handles; /* or NULL */
    bool is_watched;                /* the back end restarts it after a signal, and so needs the reply's `may_wait` */
};

enum reply_kind {
    REPLY_RESULT,     /* `value` is what the call returns, or -errno */
    REPLY_DESCRIPTOR, /* `value` is a descriptor for the caller, which the back end closes */
    REPLY_CONTINUE,
    REPLY_SETTLED, /* continue, once the supervisor has closed the descriptors that it handed over */
    REPLY_WITH_FLAGS,
};

struct reply {
    enum reply_kind kind;
    int value;
    bool close_on_exec;
    bool only_path; /* the descriptor is an O_PATH one */
    bool may_wait;  /* the call goes on and may block, so that a signal rightly ends it with EINTR */
};
