/* Build-time generator: prints the table's BPF programs as C, or with --list the rows and how each is treated. */
#include <linux/audit.h>
#include <signal.h>
#include <sys/socket.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/abi/syscall_table.h"
#include "tracer/linux/filter.h"
#include "tracer/linux/filter_graph.h"

#define WORD(field) offsetof(struct seccomp_data, field)

/* Nearly every program opens files, and the kernel runs the filter for each open. So it gets a shorter path. */
#define OPENAT_WEIGHT 40

#define BIT(number) (1ULL << (number))
#define FIRST_REAL_TIME_SIGNAL 34

/*
 * The signals that a process gets in the middle of its work; the real-time ones count among the others. Left out are
 * those that it raises by its own deed, those that stop it, and SIGINT and SIGQUIT. These two abort the work, nearly
 * every interpreter catches SIGINT, and bash sets it three times for each command, which would slow it by 8%.
 */
#define USUAL_SIGNALS (BIT(SIGCHLD) | BIT(SIGALRM) | BIT(SIGUSR1))
#define OTHER_SIGNALS                                                                                         \
    (BIT(SIGHUP) | BIT(SIGUSR2) | BIT(SIGTERM) | BIT(SIGCONT) | BIT(SIGURG) | BIT(SIGXCPU) | BIT(SIGVTALRM) | \
     BIT(SIGPROF) | BIT(SIGWINCH) | BIT(SIGIO) | BIT(SIGPWR))

/* There is a variant for each choice of one set from the first list and any from the second to leave out. */
static const uint32_t network_omissions[] = {
    FILTER_GROUP_BIT(GROUP_HOSTS) | FILTER_GROUP_BIT(GROUP_NETWORK),
    FILTER_GROUP_BIT(GROUP_HOSTS),
    0,
};
static const uint32_t other_omissions[] = {
    FILTER_GROUP_BIT(GROUP_IDENTITY),
    FILTER_GROUP_BIT(GROUP_HANDLER),
    FILTER_GROUP_BIT(GROUP_TRACING) | FILTER_GROUP_BIT(GROUP_UNTRACED) | FILTER_GROUP_BIT(GROUP_CLONE3),
};

#define OTHER_CHOICES (1U << COUNT(other_omissions))
#define VARIANTS (COUNT(network_omissions) * OTHER_CHOICES)

/* Both processors are little-endian. */
static uint32_t lower_half(unsigned arg)
{
    return WORD(args) + (arg - 1) * sizeof(uint64_t);
}

static uint32_t upper_half(unsigned arg)
{
    return lower_half(arg) + sizeof(uint32_t);
}

/* filter_build() puts the group's action in the place of this one. */
static int return_group(struct filter_graph *graph, enum group group)
{
    return filter_graph_return(graph, SECCOMP_RET_TRACE | group);
}

static int compare_values(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;

    return (first > second) - (first < second);
}

static int test_list(struct filter_graph *graph, const struct condition *when, int yes, int no)
{
    struct filter_ranges ranges = { .items = { { .node = no } }, .count = 1 };
    uint32_t sorted[FILTER_GRAPH_MAX_RANGES];

    if (when->list_length > COUNT(sorted)) {
        graph->error = -E2BIG;
        return no;
    }
    memcpy(sorted, when->list, when->list_length * sizeof(sorted[0]));
    qsort(sorted, when->list_length, sizeof(sorted[0]), compare_values);
    for (size_t i = 0; i < when->list_length; i++) {
        if (i > 0 && sorted[i] == sorted[i - 1])
            continue;
        filter_ranges_add(graph, &ranges, (struct filter_range){ .first = sorted[i], .node = yes });
        if (sorted[i] < UINT32_MAX)
            filter_ranges_add(graph, &ranges, (struct filter_range){ .first = sorted[i] + 1, .node = no });
    }
    return filter_ranges_search(graph, lower_half(when->arg), &ranges);
}

static bool is_equality(const struct condition *when)
{
    return when->arg && !when->any && !when->list;
}

static int test_condition(struct filter_graph *graph, const struct condition *when, int yes, int no)
{
    if (!when->arg)
        return yes;
    if (is_equality(when))
        return filter_graph_test(graph, lower_half(when->arg), BPF_JEQ, when->value, yes, no);
    if (when->any == NOT_NULL)
        no = filter_graph_test(graph, upper_half(when->arg), BPF_JSET, NOT_NULL, yes, no);
    if (when->list)
        no = test_list(graph, when, yes, no);
    return filter_graph_test(graph, lower_half(when->arg), BPF_JSET, when->any, yes, no);
}

/*
 * Traps an rt_sigaction() that sets an action for one of those signals.
 *
 * In glibc 2.36 the child of each posix_spawn() resets all signals, and trapping those calls would make starting a
 * program half as slow again. They come from a stack of their own and do not ask for the old action. Of such calls,
 * only those for the usual signals are trapped.
 */
static int test_handler(struct filter_graph *graph, int trap, int pass)
{
    int on_first_stack = filter_graph_test(graph, upper_half(ARG(1)), BPF_JGE, architecture.stack_area, trap, pass);
    int unless_spawning = filter_graph_test(graph, lower_half(ARG(2)), BPF_JEQ, 0, on_first_stack, trap);
    struct filter_ranges signals = { 0 };
    int by_signal;

    for (uint32_t number = 0; number <= FIRST_REAL_TIME_SIGNAL; number++) {
        struct filter_range range = { .first = number, .node = pass };

        if (USUAL_SIGNALS & BIT(number))
            range.node = trap;
        else if ((OTHER_SIGNALS & BIT(number)) || number == FIRST_REAL_TIME_SIGNAL)
            range.node = unless_spawning;
        filter_ranges_add(graph, &signals, range);
    }
    by_signal = filter_ranges_search(graph, lower_half(ARG(0)), &signals);
    return filter_graph_test(graph, lower_half(ARG(1)), BPF_JEQ, 0, pass, by_signal);
}

static int return_row(struct filter_graph *graph, const struct syscall_row *row)
{
    if (row->group == GROUP_ANSWERED)
        return filter_graph_return(graph, SECCOMP_RET_ERRNO | row->error);
    return return_group(graph, row->group);
}

/* For a call that fails its row's first condition. */
static int test_reading(struct filter_graph *graph, const struct syscall_row *row, int rest)
{
    if (row->kind == CALL_OPEN)
        return return_group(graph, GROUP_READ);
    if (row->kind == CALL_ACCESS)
        return filter_graph_test(graph, lower_half(row->value), BPF_JSET, R_OK, return_group(graph, GROUP_READ), rest);
    return rest;
}

/* `rest` decides about a call that the row does not match. */
static int test_row(struct filter_graph *graph, const struct syscall_row *row, int rest)
{
    const struct condition *first = &row->when[0], *second = &row->when[1];
    int node = return_row(graph, row);
    uint32_t word;

    if (row->kind == CALL_SET_HANDLER)
        return test_handler(graph, node, rest);
    if (!first->arg)
        return node;
    word = lower_half(first->arg);
    /* Rows with the same first value, such as the socket options of one level, share its test. */
    if (is_equality(first)) {
        node = test_condition(graph, second, node, filter_graph_if_equal(graph, rest, word, first->value));
        node = test_condition(graph, first, node, filter_graph_if_unequal(graph, rest, word, first->value));
    } else {
        node = test_condition(graph, second, node, rest);
        node = test_condition(graph, first, node, test_reading(graph, row, rest));
    }
    return filter_graph_test(graph, word, BPF_JSET, row->unless, rest, node);
}

static int test_connecting_send(struct filter_graph *graph, const struct syscall_row *row, int rest)
{
    int trap = return_group(graph, GROUP_TRAPPED);

    return filter_graph_test(graph, lower_half(row->send_flags), BPF_JSET, MSG_FASTOPEN, trap, rest);
}

/* Tests the rows of one call from `index` on. The first that matches decides. */
static int test_rows(struct filter_graph *graph, int nr, size_t index, uint32_t omitted)
{
    const struct syscall_row *row;
    int rest;

    while ((row = syscall_row_at(index)) && row->nr != nr)
        index++;
    if (!row)
        return filter_graph_return(graph, SECCOMP_RET_ALLOW);
    rest = test_rows(graph, nr, index + 1, omitted);
    if (!(omitted & FILTER_GROUP_BIT(row->group)))
        return test_row(graph, row, rest);
    if (row->send_flags)
        return test_connecting_send(graph, row, rest);
    return rest;
}

/* For a number above the known ones. */
static int test_unknown_call(struct filter_graph *graph, int if_x32)
{
    int absent = filter_graph_return(graph, SECCOMP_RET_ERRNO | ENOSYS);
    int node = filter_graph_test(graph, WORD(nr), BPF_JGE, X32_CALL_BIT, if_x32, absent);

    return filter_graph_test(graph, WORD(nr), BPF_JGE, 2U * X32_CALL_BIT, absent, node);
}

static int test_native_call(struct filter_graph *graph, uint32_t omitted)
{
    struct filter_ranges calls = { 0 };
    int if_x32 = filter_graph_return(graph, SECCOMP_RET_ALLOW);
    struct filter_range unknown = { .first = NR_LAST_KNOWN + 1 };

    for (int nr = 0; nr <= NR_LAST_KNOWN; nr++) {
        struct filter_range range = { .first = nr, .node = test_rows(graph, nr, 0, omitted), .weight = 1 };

        if (nr == SYS_openat)
            range.weight = OPENAT_WEIGHT;
        filter_ranges_add(graph, &calls, range);
    }
    if (architecture.audit == AUDIT_ARCH_X86_64)
        if_x32 = return_group(graph, GROUP_TRAPPED);
    unknown.node = test_unknown_call(graph, if_x32);
    filter_ranges_add(graph, &calls, unknown);
    return filter_ranges_search(graph, WORD(nr), &calls);
}

/* Another ABI's calls are trapped, so that they can be reported. */
static int test_foreign_call(struct filter_graph *graph)
{
    int trap = return_group(graph, GROUP_TRAPPED);
    int node = filter_graph_test(graph, WORD(nr), BPF_JGE, NR_LAST_KNOWN + 1, test_unknown_call(graph, trap), trap);

    /* The kernel also tries each 32-bit call, to learn if it is always allowed. It gives up at an argument's load. */
    return filter_graph_load(graph, lower_half(ARG(0)), node);
}

/* Returns the number of instructions, or -errno. */
static int print_code(uint32_t omitted)
{
    struct filter_graph graph = { 0 };
    struct sock_filter code[BPF_MAXINSNS];
    int native = test_native_call(&graph, omitted);
    int foreign = test_foreign_call(&graph);
    int root = filter_graph_test(&graph, WORD(arch), BPF_JEQ, architecture.audit, native, foreign);
    int length = filter_graph_lay_out(&graph, root, code);

    if (length > FILTER_MAX_LENGTH)
        return -E2BIG;
    for (int i = 0; i < length; i++)
        printf("    { %#x, %u, %u, %#x },\n", code[i].code, code[i].jt, code[i].jf, code[i].k);
    return length;
}

/* Those that leave out more come first, since a run takes the first that fits. */
static uint32_t omitted_from(size_t variant)
{
    uint32_t omitted = network_omissions[variant / OTHER_CHOICES];
    size_t kept = variant % OTHER_CHOICES;

    for (size_t i = 0; i < COUNT(other_omissions); i++)
        if (!(kept & BIT(i)))
            omitted |= other_omissions[i];
    return omitted;
}

static int print_programs(void)
{
    int lengths[VARIANTS], start = 0;

    puts("#include \"tracer/linux/filter.h\"\n");
    puts("const struct sock_filter filter_code[] = {");
    for (size_t i = 0; i < VARIANTS; i++) {
        lengths[i] = print_code(omitted_from(i));
        if (lengths[i] < 0)
            return lengths[i];
    }
    puts("};\n\nconst struct filter_variant filter_variants[] = {");
    for (size_t i = 0; i < VARIANTS; i++) {
        printf("    { .omitted = %#x, .start = %d, .length = %d },\n", omitted_from(i), start, lengths[i]);
        start += lengths[i];
    }
    puts("};");
    return 0;
}

static const char *treatment(const struct syscall_row *row)
{
    if (row->group == GROUP_NETWORK || row->group == GROUP_HOSTS || row->kind == CALL_CONNECT)
        return "network";
    if (row->group >= GROUP_ATTACH)
        return "conditional";
    if (row->kind == CALL_REFUSE)
        return row->why ? "refused" : "answered";
    return row->kind < CALL_ACCESS ? "brokered" : "watched";
}

int main(int argc, char **argv)
{
    const struct syscall_row *row;
    int r;

    if (argc == 2 && text_equal(argv[1], "--list")) {
        for (size_t i = 0; (row = syscall_row_at(i)); i++)
            printf("%s %s\n", row->name, treatment(row));
        return 0;
    }
    r = print_programs();
    if (r < 0)
        fprintf(stderr, "make-filter: %s\n", strerror(-r));
    return r < 0;
}
