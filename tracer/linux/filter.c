#include "tracer/linux/filter.h"

#include <sys/prctl.h>

#include "base/cleanup.h"
#include "tracer/linux/abi/kernel.h"

static enum filter_variant variant_for(const uint32_t actions[GROUPS])
{
    if (actions[GROUP_HOSTS] != SECCOMP_RET_ALLOW)
        return FILTER_HOST_RULES;
    if (actions[GROUP_NETWORK] != SECCOMP_RET_ALLOW)
        return FILTER_LIMITED_NETWORK;
    return FILTER_OPEN_NETWORK;
}

int filter_install(const uint32_t actions[GROUPS], unsigned long flags)
{
    const struct filter_program *built = &filter_programs[variant_for(actions)];
    struct sock_filter code[BPF_MAXINSNS];
    struct sock_fprog program = { (unsigned short)built->length, code };

    for (size_t i = 0; i < built->length; i++) {
        code[i] = built->code[i];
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
