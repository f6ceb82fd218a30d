/* make-filter's programs decide as libseccomp's do. */
#include "tests/unit/unit.h"

#include <linux/audit.h>

#include "tests/unit/bpf_run.h"
#include "tests/unit/filter_reference.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/filter.h"
#include "tracer/linux/filter_graph.h"

#define UPPER(half) ((uint64_t)(half) << 32)
#define MAX_VALUES 1024
#define MAX_SAMPLES 400000
#define SIGNALS 65

/* `expected` has what each reference returns. */
struct sample {
    struct seccomp_data call;
    uint32_t expected[REFERENCE_NETWORKS];
};

struct scene {
    struct reference references[REFERENCE_NETWORKS];
    uint32_t values[MAX_VALUES];
    size_t value_count;
    struct sample samples[MAX_SAMPLES];
    size_t sample_count;
    uint64_t random;
};

struct program {
    uint32_t actions[GROUPS];
    struct sock_filter code[FILTER_MAX_LENGTH];
    size_t length;
    enum reference_network network;
};

static uint64_t next_random(struct scene *scene)
{
    scene->random ^= scene->random << 13;
    scene->random ^= scene->random >> 7;
    scene->random ^= scene->random << 17;
    return scene->random;
}

static void add_value(struct scene *scene, uint32_t value)
{
    for (size_t i = 0; i < scene->value_count; i++)
        if (scene->values[i] == value)
            return;
    assert_true(scene->value_count < MAX_VALUES);
    scene->values[scene->value_count++] = value;
}

static void add_values_around(struct scene *scene, uint32_t value)
{
    add_value(scene, value - 1);
    add_value(scene, value);
    add_value(scene, value + 1);
}

static void collect_values(struct scene *scene)
{
    const struct syscall_row *row;

    for (uint32_t bit = 1; bit; bit <<= 1) {
        add_value(scene, bit);
        add_value(scene, ~bit);
    }
    for (size_t i = 0; (row = syscall_row_at(i)); i++) {
        for_rows(when, row->when) {
            add_values_around(scene, when->value);
            add_values_around(scene, when->any);
            add_value(scene, ~when->any);
            add_value(scene, when->any | row->unless);
            add_value(scene, ~(when->any | row->unless));
            for (size_t k = 0; k < when->list_length; k++)
                add_values_around(scene, when->list[k]);
        }
    }
}

static void add_sample(struct scene *scene, struct seccomp_data call)
{
    struct sample *sample = &scene->samples[scene->sample_count];

    assert_true(scene->sample_count++ < MAX_SAMPLES);
    sample->call = call;
    for (size_t i = 0; i < REFERENCE_NETWORKS; i++)
        sample->expected[i] = bpf_run(scene->references[i].code, scene->references[i].length, &call).action;
}

static void add_random_samples(struct scene *scene, uint32_t arch, uint32_t nr, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        struct seccomp_data call = { .nr = (int)nr, .arch = arch, .instruction_pointer = next_random(scene) };

        for (size_t arg = 0; arg < COUNT(call.args); arg++) {
            call.args[arg] = next_random(scene);
            if (next_random(scene) % 4)
                call.args[arg] = scene->values[call.args[arg] % scene->value_count];
        }
        add_sample(scene, call);
    }
}

static void add_number_samples(struct scene *scene, uint32_t arch)
{
    static const uint32_t starts[] = { 0, X32_CALL_BIT, 2U * X32_CALL_BIT, 3U * X32_CALL_BIT };

    for_rows(start, starts) {
        for (uint32_t nr = *start - 2; nr != *start + NR_LAST_KNOWN + 100; nr++) {
            add_sample(scene, (struct seccomp_data){ .nr = (int)nr, .arch = arch });
            if (*start == 0)
                add_random_samples(scene, arch, nr, 2);
        }
    }
    for (unsigned i = 0; i < 100; i++)
        add_random_samples(scene, arch, (uint32_t)next_random(scene), 1);
}

static void vary_argument(struct scene *scene, struct seccomp_data call, unsigned arg)
{
    for (size_t i = 0; arg && i < scene->value_count; i++) {
        call.args[arg - 1] = scene->values[i];
        add_sample(scene, call);
        call.args[arg - 1] = UPPER(scene->values[i]);
        add_sample(scene, call);
        call.args[arg - 1] = UPPER(next_random(scene) | 1) | scene->values[i];
        add_sample(scene, call);
    }
}

/* Each argument that the row tests takes every value, while the others match the row. */
static void add_row_samples(struct scene *scene, const struct syscall_row *row)
{
    struct seccomp_data call = { .nr = row->nr, .arch = architecture.audit };

    for_rows(when, row->when) {
        if (when->list)
            call.args[when->arg - 1] = when->list[0];
        else if (when->arg)
            call.args[when->arg - 1] = when->value | when->any;
    }
    vary_argument(scene, call, row->when[0].arg);
    vary_argument(scene, call, row->when[1].arg);
    vary_argument(scene, call, row->send_flags);
    add_random_samples(scene, architecture.audit, row->nr, 50);
}

static void add_handler_samples(struct scene *scene)
{
    const uint64_t area = UPPER(architecture.stack_area);
    const uint64_t pointers[] = { 0, 8, UPPER(1), area - 8, area, area + 8, area + UPPER(1) + 8, UINT64_MAX };
    struct seccomp_data call = { .nr = SYS_rt_sigaction, .arch = architecture.audit };

    for_rows(action, pointers) {
        for_rows(old_action, pointers) {
            call.args[1] = *action;
            call.args[2] = *old_action;
            for (call.args[0] = 0; call.args[0] <= SIGNALS; call.args[0]++)
                add_sample(scene, call);
        }
    }
    vary_argument(scene, call, ARG(0));
}

static int make_scene(void **state)
{
    static const uint32_t architectures[] = { AUDIT_ARCH_X86_64, AUDIT_ARCH_AARCH64, AUDIT_ARCH_I386, AUDIT_ARCH_ARM,
                                              0 };
    struct scene *scene = calloc(1, sizeof(*scene));
    const struct syscall_row *row;

    if (!scene)
        return -1;
    *state = scene;
    scene->random = 0x9e3779b97f4a7c15;
    for (enum reference_network network = 0; network < REFERENCE_NETWORKS; network++)
        assert_int_equal(reference_build(network, &scene->references[network]), 0);
    collect_values(scene);
    for_rows(arch, architectures)
        add_number_samples(scene, *arch);
    for (size_t i = 0; (row = syscall_row_at(i)); i++)
        add_row_samples(scene, row);
    add_handler_samples(scene);
    return 0;
}

static int free_scene(void **state)
{
    free(*state);
    return 0;
}

/* Each group that is not allowed gets an action of its own, so that no two can be mistaken. */
static struct program program_allowing(uint32_t allowed)
{
    static const uint32_t kinds[] = { SECCOMP_RET_USER_NOTIF, SECCOMP_RET_TRACE, SECCOMP_RET_ERRNO };
    struct program program = { .network = REFERENCE_OPEN_NETWORK };

    for (enum group group = 0; group < GROUPS; group++) {
        program.actions[group] = kinds[(group + allowed) % COUNT(kinds)] | (1000 + group);
        if (allowed & FILTER_GROUP_BIT(group))
            program.actions[group] = SECCOMP_RET_ALLOW;
    }
    if (!(allowed & FILTER_GROUP_BIT(GROUP_HOSTS)))
        program.network = REFERENCE_HOST_RULES;
    else if (!(allowed & FILTER_GROUP_BIT(GROUP_NETWORK)))
        program.network = REFERENCE_LIMITED_NETWORK;
    program.length = filter_build(program.actions, program.code);
    return program;
}

static uint32_t action_in(const struct program *program, uint32_t returned)
{
    if ((returned & SECCOMP_RET_ACTION_FULL) == SECCOMP_RET_TRACE)
        return program->actions[returned & SECCOMP_RET_DATA];
    return returned;
}

static void compare_samples(struct scene *scene, uint32_t allowed, size_t stride)
{
    const struct program program = program_allowing(allowed);

    for (size_t i = next_random(scene) % stride; i < scene->sample_count; i += stride) {
        const struct seccomp_data *call = &scene->samples[i].call;
        uint32_t expected = action_in(&program, scene->samples[i].expected[program.network]);
        uint32_t action = bpf_run(program.code, program.length, call).action;

        if (action == expected)
            continue;
        check(false, "groups %#x allowed: call %d of %#x (%#llx, %#llx, %#llx, %#llx, %#llx, %#llx) gets %#x, not %#x",
              allowed, call->nr, call->arch, call->args[0], call->args[1], call->args[2], call->args[3], call->args[4],
              call->args[5], action, expected);
    }
}

static size_t count_variants(void)
{
    size_t count = 1;

    while (filter_variants[count - 1].omitted)
        count++;
    return count;
}

static void every_variant_decides_as_the_reference(void **state)
{
    for (size_t i = 0; i < count_variants(); i++) {
        assert_int_equal(program_allowing(filter_variants[i].omitted).length, filter_variants[i].length);
        compare_samples(*state, filter_variants[i].omitted, 1);
    }
}

static void any_choice_of_groups_decides_as_the_reference(void **state)
{
    for (enum group group = 0; group < GROUPS; group++)
        compare_samples(*state, ~FILTER_GROUP_BIT(group), 7);
    for (unsigned i = 0; i < 200; i++)
        compare_samples(*state, (uint32_t)next_random(*state), 61);
}

static bool has_row(int nr, uint32_t omitted)
{
    const struct syscall_row *row;

    for (size_t i = 0; (row = syscall_row_at(i)); i++)
        if (row->nr == nr && (row->send_flags || !(omitted & FILTER_GROUP_BIT(row->group))))
            return true;
    return false;
}

TEST(the_kernel_can_cache_every_call_without_a_row)
{
    for (size_t i = 0; i < count_variants(); i++) {
        const struct program program = program_allowing(filter_variants[i].omitted);

        for (int nr = 0; nr <= NR_LAST_KNOWN; nr++) {
            const struct seccomp_data call = { .nr = nr, .arch = architecture.audit };
            struct bpf_outcome outcome = bpf_run(program.code, program.length, &call);

            if (!has_row(nr, filter_variants[i].omitted))
                check(outcome.is_constant && outcome.action == SECCOMP_RET_ALLOW, "call %d, variant %zu", nr, i);
        }
    }
}

TEST(a_read_only_open_takes_a_short_path)
{
    const struct seccomp_data call = { .nr = SYS_openat, .arch = architecture.audit };

    for (size_t i = 0; i < count_variants(); i++) {
        const struct program program = program_allowing(filter_variants[i].omitted);

        assert_in_range(bpf_run(program.code, program.length, &call).steps, 1, 13);
    }
}

/* The table's programs may be too short to need one. */
TEST(a_jump_can_go_further_than_8_bits)
{
    const uint32_t word = offsetof(struct seccomp_data, args);
    struct filter_graph graph = { 0 };
    struct sock_filter code[BPF_MAXINSNS];
    int node = filter_graph_return(&graph, 0), length;

    for (uint32_t value = 1; value <= 700; value++)
        node = filter_graph_test(&graph, word, BPF_JEQ, value, filter_graph_return(&graph, value % 3), node);
    length = filter_graph_lay_out(&graph, node, code);
    assert_true(length > 700);
    for (uint32_t value = 0; value <= 700; value++)
        assert_int_equal(bpf_run(code, length, &(struct seccomp_data){ .args = { value } }).action, value % 3);
}

TEST(a_full_graph_gives_no_program)
{
    struct filter_graph graph = { 0 };
    struct sock_filter code[BPF_MAXINSNS];
    int node = 0;

    for (uint32_t action = 0; action <= FILTER_GRAPH_MAX_NODES; action++)
        node = filter_graph_return(&graph, action);
    assert_int_equal(filter_graph_lay_out(&graph, node, code), -E2BIG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_decides_as_the_reference),
        cmocka_unit_test(any_choice_of_groups_decides_as_the_reference),
        cmocka_unit_test(the_kernel_can_cache_every_call_without_a_row),
        cmocka_unit_test(a_read_only_open_takes_a_short_path),
        cmocka_unit_test(a_jump_can_go_further_than_8_bits),
        cmocka_unit_test(a_full_graph_gives_no_program),
    };

    return cmocka_run_group_tests(tests, make_scene, free_scene);
}
