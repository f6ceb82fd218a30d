#include "tracer/linux/filter.h"

#include <sys/prctl.h>

#include "base/cleanup.h"
#include "tracer/linux/abi/kernel.h"

int filter_install(const uint32_t actions[GROUPS], unsigned long flags)
{
    struct sock_filter code[BPF_MAXINSNS];
    struct sock_fprog program = { (unsigned short)filter_length, code };

    for (size_t i = 0; i < filter_length; i++) {
        code[i] = filter_program[i];
        if (code[i].code == (BPF_RET | BPF_K) && (code[i].k & SECCOMP_RET_ACTION_FULL) == SECCOMP_RET_TRACE)
            code[i].k = actions[code[i].k & SECCOMP_RET_DATA];
    }
    /* Without SPEC_ALLOW, kernels before 5.16 slow every filtered process with a Spectre mitigation. */
    return or_errno(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program));
}

bool filter_is_installed(void)
{
    return prctl(PROBE_PRCTL, 0, 0, 0, 0) < 0 && errno == PROBE_ERRNO;
}
