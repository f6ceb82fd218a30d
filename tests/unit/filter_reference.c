#include "tests/unit/filter_reference.h"

#include <seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/cleanup.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/abi/syscall_table.h"

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define LOAD_UPPER_HALF(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field) + 4)
#define BIT(signal) (1U << (signal))
#define FIRST_REAL_TIME_SIGNAL 34

#define USUAL_SIGNALS (BIT(SIGCHLD) | BIT(SIGALRM) | BIT(SIGUSR1))
#define OTHER_SIGNALS                                                                                         \
    (BIT(SIGHUP) | BIT(SIGUSR2) | BIT(SIGTERM) | BIT(SIGCONT) | BIT(SIGURG) | BIT(SIGXCPU) | BIT(SIGVTALRM) | \
     BIT(SIGPROF) | BIT(SIGWINCH) | BIT(SIGIO) | BIT(SIGPWR))

static int add_rule(scmp_filter_ctx filter, const struct syscall_row *row, enum group group, uint32_t mask,
                    uint32_t value)
{
    uint32_t action;
    const struct condition *first = &row->when[0], *second = &row->when[1];
    struct scmp_arg_cmp tests[] = {
        { first->arg - 1U, SCMP_CMP_MASKED_EQ, mask, value },
        { second->arg - 1U, SCMP_CMP_MASKED_EQ, UINT32_MAX, second->value },
    };

    if (first->any == NOT_NULL)
        tests[0] = (struct scmp_arg_cmp){ first->arg - 1U, SCMP_CMP_NE, 0 };
    if (group == GROUP_ANSWERED)
        action = SCMP_ACT_ERRNO(row->error);
    else
        action = SCMP_ACT_TRACE(group);
    return seccomp_rule_add_array(filter, action, row->nr, !!first->arg + !!second->arg, tests);
}

static int add_row(scmp_filter_ctx filter, const struct syscall_row *row)
{
    int r = 0;

    if (row->kind == CALL_SET_HANDLER)
        return 0;
    if (row->when[0].any == NOT_NULL || (!row->when[0].any && !row->when[0].list))
        return add_rule(filter, row, row->group, UINT32_MAX, row->when[0].value);
    for (size_t i = 0; r == 0 && i < row->when[0].list_length; i++)
        r = add_rule(filter, row, row->group, UINT32_MAX, row->when[0].list[i]);
    for (uint32_t bit = 1; r == 0 && bit; bit <<= 1)
        if (row->when[0].any & bit)
            r = add_rule(filter, row, row->group, bit | row->unless, bit);
    if (r == 0 && row->kind == CALL_ACCESS)
        return add_rule(filter, row, GROUP_READ, R_OK | W_OK, R_OK);
    if (r != 0 || row->kind != CALL_OPEN)
        return r;
    return add_rule(filter, row, GROUP_READ, row->when[0].any | row->unless, 0);
}

static int add_connecting_send(scmp_filter_ctx filter, const struct syscall_row *row)
{
    const struct scmp_arg_cmp test = { row->send_flags - 1U, SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, MSG_FASTOPEN };

    return seccomp_rule_add_array(filter, SCMP_ACT_TRACE(GROUP_TRAPPED), row->nr, 1, &test);
}

static bool is_included(const struct syscall_row *row, enum reference_network network)
{
    if (row->group == GROUP_HOSTS)
        return network == REFERENCE_HOST_RULES;
    return row->group != GROUP_NETWORK || network != REFERENCE_OPEN_NETWORK;
}

static int export_program(enum reference_network network, int fd)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    const struct syscall_row *row;
    int r;

    if (!filter)
        return -ENOMEM;
    /* Another ABI's calls are trapped, so that they can be reported. Level 2 sorts the calls into a tree. */
    r = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRACE(GROUP_TRAPPED));
    if (r == 0)
        r = seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, 2);
    for (size_t i = 0; r == 0 && (row = syscall_row_at(i)); i++) {
        if (is_included(row, network))
            r = add_row(filter, row);
        else if (row->send_flags)
            r = add_connecting_send(filter, row);
    }
    if (r == 0)
        r = seccomp_export_bpf(filter, fd);
    seccomp_release(filter);
    return r;
}

static void append(struct reference *reference, const struct sock_filter *code, size_t length)
{
    memcpy(reference->code + reference->length, code, length * sizeof(*code));
    reference->length += length;
}

static void append_handler_rule(struct reference *reference)
{
    enum { OTHER = 14, TRAP = 18, ALLOW, NEXT_RULE };
#define JUMP(at, test, value, yes, no) [at] = BPF_JUMP(BPF_JMP | (test) | BPF_K, value, (yes) - (at)-1, (no) - (at)-1)
    const struct sock_filter code[NEXT_RULE] = {
        LOAD(nr),
        JUMP(1, BPF_JEQ, SYS_rt_sigaction, 2, NEXT_RULE),
        LOAD(arch),
        JUMP(3, BPF_JEQ, architecture.audit, 4, NEXT_RULE),
        LOAD(args[1]),
        JUMP(5, BPF_JEQ, 0, ALLOW, 6),
        LOAD(args[0]),
        JUMP(7, BPF_JGE, FIRST_REAL_TIME_SIGNAL, OTHER, 8),
        JUMP(8, BPF_JGE, 32, ALLOW, 9),
        BPF_STMT(BPF_MISC | BPF_TAX, 0),
        BPF_STMT(BPF_LD | BPF_IMM, 1),
        BPF_STMT(BPF_ALU | BPF_LSH | BPF_X, 0),
        JUMP(12, BPF_JSET, USUAL_SIGNALS, TRAP, 13),
        JUMP(13, BPF_JSET, OTHER_SIGNALS, OTHER, ALLOW),
        [OTHER] = LOAD(args[2]),
        JUMP(15, BPF_JEQ, 0, 16, TRAP),
        LOAD_UPPER_HALF(args[1]),
        JUMP(17, BPF_JGE, architecture.stack_area, TRAP, ALLOW),
        [TRAP] = BPF_STMT(BPF_RET | BPF_K, SCMP_ACT_TRACE(GROUP_HANDLER)),
        [ALLOW] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    append(reference, code, COUNT(code));
}

int reference_build(enum reference_network network, struct reference *ret)
{
    /* libseccomp cannot say "every number above". */
    static const struct sock_filter newer_calls[] = {
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, NR_LAST_KNOWN, 0, 3),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, 2U * X32_CALL_BIT, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_CALL_BIT, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
    };
    auto_close int fd = memfd_create("filter", 0);
    struct sock_filter code;
    int r;

    if (fd < 0)
        return last_error();
    r = export_program(network, fd);
    if (r < 0)
        return r;
    ret->length = 0;
    append(ret, newer_calls, COUNT(newer_calls));
    append_handler_rule(ret);
    for (off_t at = 0; ret->length < BPF_MAXINSNS && pread(fd, &code, sizeof(code), at) == sizeof(code);
         at += sizeof(code))
        append(ret, &code, 1);
    return 0;
}
