#include "tracer/linux/abi/tracee.h"

#include <elf.h>
#include <signal.h>
#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "base/cleanup.h"
#include "base/os/linux/proc.h"
#include "tracer/linux/abi/kernel.h"

#define INSTRUCTION_SIZE 4
#define NUMBER_REGISTER 8
#define CALL_INSTRUCTION 0xd4000001

const bool tracee_loses_first_argument = true;

/* What a handler finds at its stack pointer. */
struct signal_frame {
    siginfo_t info;
    ucontext_t context;
};

static int get(pid_t tid, struct user_regs_struct *regs)
{
    struct iovec room = { regs, sizeof(*regs) };

    if (ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &room) < 0)
        return last_error();
    if (room.iov_len != sizeof(*regs))
        return -ENOEXEC;
    return 0;
}

/* The number of a call that has begun is kept apart from the registers. */
static int set(pid_t tid, struct user_regs_struct *regs, int nr)
{
    if (ptrace(PTRACE_SETREGSET, tid, NT_PRSTATUS, &(struct iovec){ regs, sizeof(*regs) }) < 0)
        return last_error();
    return or_errno(ptrace(PTRACE_SETREGSET, tid, NT_ARM_SYSTEM_CALL, &(struct iovec){ &nr, sizeof(nr) }));
}

int tracee_call(pid_t tid, const struct user_regs_struct *saved, bool again, int nr, const uint64_t args[6])
{
    struct user_regs_struct regs = *saved;

    for (int i = 0; i < 6; i++)
        regs.regs[i] = args[i];
    regs.regs[NUMBER_REGISTER] = (uint64_t)nr;
    regs.pc -= again ? INSTRUCTION_SIZE : 0;
    return set(tid, &regs, again ? -1 : nr);
}

int tracee_return(pid_t tid, const struct user_regs_struct *saved, int nr, long result)
{
    struct user_regs_struct regs = *saved;

    regs.regs[0] = (uint64_t)result;
    return set(tid, &regs, nr);
}

int tracee_set_argument(pid_t tid, unsigned position, uint64_t value)
{
    struct user_regs_struct regs;
    int r = get(tid, &regs);

    if (r < 0)
        return r;
    regs.regs[position] = value;
    return or_errno(ptrace(PTRACE_SETREGSET, tid, NT_PRSTATUS, &(struct iovec){ &regs, sizeof(regs) }));
}

/*
 * Before the stop, the kernel has set an interrupted call up to be made again, and keeps to itself whether a handler
 * will undo that. So any thread that is about to make a call counts.
 */
int tracee_interrupted_call(pid_t tid, struct raw_call *ret)
{
    struct user_regs_struct regs;
    int r = get(tid, &regs);

    if (r < 0)
        return r;
    if ((uint32_t)ptrace(PTRACE_PEEKTEXT, tid, regs.pc, 0) != CALL_INSTRUCTION)
        return -ENOENT;
    *ret = (struct raw_call){ .nr = (int)regs.regs[NUMBER_REGISTER], .result = -ERESTARTSYS };
    memcpy(ret->args, regs.regs, sizeof(ret->args));
    return 0;
}

int tracee_ended_call(pid_t tid, struct raw_call *ret)
{
    struct user_regs_struct regs;
    int r = get(tid, &regs);

    if (r < 0)
        return r;
    if ((uint32_t)ptrace(PTRACE_PEEKTEXT, tid, regs.pc - INSTRUCTION_SIZE, 0) != CALL_INSTRUCTION)
        return -ENOENT;
    *ret = (struct raw_call){ .nr = (int)regs.regs[NUMBER_REGISTER], .result = (long)regs.regs[0] };
    memcpy(ret->args, regs.regs, sizeof(ret->args));
    return 0;
}

void tracee_begin_restart(pid_t tid, int signal, const struct raw_call *call, struct pending_restart *restart)
{
    struct user_regs_struct regs;

    if (process_catches(tid, signal) && get(tid, &regs) == 0)
        *restart =
            (struct pending_restart){ .needs_step = true, .instruction = regs.pc, .first_argument = call->args[0] };
}

/* The thread is at the start of the handler. If the kernel has failed the call, the frame shows it. */
void tracee_end_restart(pid_t tid, struct pending_restart *restart)
{
    struct user_regs_struct regs;
    uint64_t saved_pc, saved_result;

    restart->needs_step = false;
    if (get(tid, &regs) < 0)
        return;
    saved_pc = regs.sp + offsetof(struct signal_frame, context.uc_mcontext.pc);
    saved_result = regs.sp + offsetof(struct signal_frame, context.uc_mcontext.regs[0]);
    if ((uint64_t)ptrace(PTRACE_PEEKDATA, tid, saved_pc, 0) != restart->instruction + INSTRUCTION_SIZE ||
        ptrace(PTRACE_PEEKDATA, tid, saved_result, 0) != -EINTR)
        return;
    ptrace(PTRACE_POKEDATA, tid, saved_pc, restart->instruction);
    ptrace(PTRACE_POKEDATA, tid, saved_result, restart->first_argument);
}
