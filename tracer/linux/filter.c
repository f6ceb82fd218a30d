#include "tracer/linux/filter.h"

#include <sys/prctl.h>

#include "base/cleanup.h"
#include "base/os/linux/allow_rules.h"
#include "tracer/linux/abi/kernel.h"

/*
 * The kernel skips the filter for a call that passes whatever its arguments are, if the filter never looks at them. So
 * the socket calls that this run does not trap pass first. All rows of such a call are in one group.
 */
static size_t add_shortcuts(const uint32_t actions[GROUPS], struct sock_filter *code)
{
    const struct syscall_row *row;
    size_t length = 3;
    int previous = -1;

    for (size_t i = 0; (row = syscall_row_at(i)); previous = row->nr, i++) {
        bool is_for_sockets = row->group == GROUP_NETWORK || row->group == GROUP_HOSTS;

        if (!is_for_sockets || actions[row->group] != SECCOMP_RET_ALLOW || !row->when[0].arg || row->nr == previous)
            continue;
        code[length++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)row->nr, 0, 1);
        code[length++] = (struct sock_filter)ALLOW;
    }
    code[0] = (struct sock_filter)LOAD(arch);
    code[1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, architecture.audit, 0, (uint8_t)(length - 2));
    code[2] = (struct sock_filter)LOAD(nr);
    return length;
}

int filter_install(const uint32_t actions[GROUPS], unsigned long flags)
{
    struct sock_filter code[BPF_MAXINSNS];
    size_t start = add_shortcuts(actions, code);
    struct sock_fprog program = { (unsigned short)(start + filter_length), code };

    for (size_t i = start; i < program.len; i++) {
        code[i] = filter_program[i - start];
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
