#include "tracer/linux/unwind/confine.h"

#include <signal.h>
#include <sys/prctl.h>

#include "base/cleanup.h"
#include "base/os/linux/allow_rules.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/abi/syscall_table.h"

#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)

int confine_unwinder(void)
{
    struct sock_filter rules[] = {
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, architecture.audit, 1, 0),
        REFUSE,
        LOAD(nr),
        ALLOW_CALL(pread64),
        ALLOW_CALL(read),
        ALLOW_CALL(write),
        ALLOW_CALL(close),
        ALLOW_CALL(fstat),
        ALLOW_CALL(newfstatat),
        ALLOW_CALL(brk),
        ALLOW_CALL(mmap),
        ALLOW_CALL(munmap),
        ALLOW_CALL(rt_sigprocmask),
        ALLOW_CALL(futex),
        ALLOW_CALL(exit_group),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
        LOAD(args[2]),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_CHANGING, 1, 0),
        ALLOW,
        REFUSE,
    };

    /* A crash must leave no core file, which would be a write. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) < 0 || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0 ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return last_error();
    return or_errno(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ COUNT(rules), rules }, 0, 0));
}
