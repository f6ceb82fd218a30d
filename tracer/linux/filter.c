#include "tracer/linux/filter.h"

#include <sys/prctl.h>

#include "base/cleanup.h"
#include "tracer/linux/abi/kernel.h"

static const struct filter_variant *variant_for(const uint32_t actions[GROUPS])
{
    const struct filter_variant *variant = filter_variants;
    uint32_t needed = 0;

    for (enum group group = 0; group < GROUPS; group++)
        if (actions[group] != SECCOMP_RET_ALLOW)
            needed |= FILTER_GROUP_BIT(group);
    while (variant->omitted & needed)
        variant++;
    return variant;
}

size_t filter_build(const uint32_t actions[GROUPS], struct sock_filter code[FILTER_MAX_LENGTH])
{
    const struct filter_variant *variant = variant_for(actions);

    for (size_t i = 0; i < variant->length; i++) {
        code[i] = filter_code[variant->start + i];
        if (code[i].code == (BPF_RET | BPF_K) && (code[i].k & SECCOMP_RET_ACTION_FULL) == SECCOMP_RET_TRACE)
            code[i].k = actions[code[i].k & SECCOMP_RET_DATA];
    }
    return variant->length;
}

int filter_install(const uint32_t actions[GROUPS], unsigned long flags)
{
    struct sock_filter code[FILTER_MAX_LENGTH];
    struct sock_fprog program = { .len = (unsigned short)filter_build(actions, code), .filter = code };

    /* Without SPEC_ALLOW, kernels before 5.16 slow every filtered process with a Spectre mitigation. */
    return or_errno(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program));
}

bool filter_is_installed(void)
{
    return prctl(PROBE_PRCTL, 0, 0, 0, 0) < 0 && errno == PROBE_ERRNO;
}
