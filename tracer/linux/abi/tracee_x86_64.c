#include "tracer/linux/abi/tracee.h"

#include <stddef.h>
#include <sys/ptrace.h>

#include "base/cleanup.h"
#include "tracer/linux/abi/kernel.h"

#define INSTRUCTION_SIZE 2
#define CODE_SEGMENT_64 0x33
#define AT(name) offsetof(struct user_regs_struct, name)

const bool tracee_loses_first_argument = false;

int tracee_call(pid_t tid, const struct user_regs_struct *saved, bool again, int nr, const uint64_t args[6])
{
    struct user_regs_struct regs = *saved;

    regs.orig_rax = regs.rax = (uint64_t)nr;
    regs.rdi = args[0];
    regs.rsi = args[1];
    regs.rdx = args[2];
    regs.r10 = args[3];
    regs.r8 = args[4];
    regs.r9 = args[5];
    regs.rip -= again ? INSTRUCTION_SIZE : 0;
    return or_errno(ptrace(PTRACE_SETREGS, tid, 0, &regs));
}

int tracee_return(pid_t tid, const struct user_regs_struct *saved, int nr, long result)
{
    struct user_regs_struct regs = *saved;

    regs.orig_rax = (uint64_t)nr;
    regs.rax = (uint64_t)result;
    return or_errno(ptrace(PTRACE_SETREGS, tid, 0, &regs));
}

int tracee_set_argument(pid_t tid, unsigned position, uint64_t value)
{
    static const size_t offsets[] = { AT(rdi), AT(rsi), AT(rdx), AT(r10), AT(r8), AT(r9) };

    return or_errno(ptrace(PTRACE_POKEUSER, tid, offsets[position], value));
}

int tracee_interrupted_call(pid_t tid, struct raw_call *ret)
{
    struct user_regs_struct regs;

    if (ptrace(PTRACE_GETREGS, tid, 0, &regs) < 0)
        return last_error();
    /* rcx has the return address. Once the kernel has stepped back to restart the call, rax is its number again. */
    if ((int)regs.orig_rax < 0 || regs.cs != CODE_SEGMENT_64 || regs.rip != regs.rcx)
        return -ENOENT;
    *ret = (struct raw_call){ .nr = (int)regs.orig_rax,
                              .args = { regs.rdi, regs.rsi, regs.rdx, regs.r10, regs.r8, regs.r9 },
                              .result = (long)regs.rax };
    return 0;
}

int tracee_ended_call(pid_t tid, struct raw_call *ret)
{
    return tracee_interrupted_call(tid, ret);
}

void tracee_begin_restart(pid_t tid, int signal, const struct raw_call *call, struct pending_restart *restart)
{
    (void)signal, (void)call, (void)restart;
    ptrace(PTRACE_POKEUSER, tid, AT(rax), (long)-ERESTARTNOINTR);
}

void tracee_end_restart(pid_t tid, struct pending_restart *restart)
{
    (void)tid, (void)restart;
}
