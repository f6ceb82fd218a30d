/* Rewrites the system call of a stopped tracee. Each processor has a file of its own for this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

struct raw_call {
    int nr;
    uint64_t args[6];
    long result; /* of one that has ended, or how the kernel is to restart it */
};

/* A restart that takes a second stop. */
struct pending_restart {
    bool needs_step;
    uint64_t instruction, first_argument;
};

/* Makes the thread call `nr`: in place of the call at whose start it is stopped or, `again`, after the one that ended.
 */
int tracee_call(pid_t tid, const struct user_regs_struct *saved, bool again, int nr, const uint64_t args[6]);

/* Gives the thread its `saved` registers, as on the return of call `nr` with `result`. A call -1 is skipped. */
int tracee_return(pid_t tid, const struct user_regs_struct *saved, int nr, long result);

/* At the start of a call, or at its end to put the register back. `position` counts from 0, and is not 0. */
int tracee_set_argument(pid_t tid, unsigned position, uint64_t value);

/* The rest is for the stop at a signal's delivery. This gives the call that it may have interrupted, or -ENOENT. */
int tracee_interrupted_call(pid_t tid, struct raw_call *ret);

/* The call that has just returned, with its result, or -ENOENT. */
int tracee_ended_call(pid_t tid, struct raw_call *ret);

/* Whether that result has taken the register of the call's first argument. */
extern const bool tracee_loses_first_argument;

/*
 * Has the call made again after the handler, whatever its flags. If that sets `needs_step`, the signal is to be
 * delivered with PTRACE_SINGLESTEP, and the SIGTRAP that follows is for tracee_end_restart().
 */
void tracee_begin_restart(pid_t tid, int signal, const struct raw_call *call, struct pending_restart *restart);
void tracee_end_restart(pid_t tid, struct pending_restart *restart);
