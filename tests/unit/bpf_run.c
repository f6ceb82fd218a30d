#include "tests/unit/unit.h"

#include "tests/unit/bpf_run.h"

static bool compare(const struct sock_filter *instruction, uint32_t a)
{
    switch (instruction->code) {
    case BPF_JMP | BPF_JEQ | BPF_K:
        return a == instruction->k;
    case BPF_JMP | BPF_JGE | BPF_K:
        return a >= instruction->k;
    case BPF_JMP | BPF_JGT | BPF_K:
        return a > instruction->k;
    default:
        if (instruction->code != (BPF_JMP | BPF_JSET | BPF_K))
            check(false, "unknown instruction %#x", instruction->code);
        return a & instruction->k;
    }
}

static uint32_t load(const struct seccomp_data *call, uint32_t offset)
{
    uint32_t word = 0;

    if (offset < sizeof(*call) && offset % sizeof(word) == 0)
        memcpy(&word, (const char *)call + offset, sizeof(word));
    else
        check(false, "a load from offset %u", offset);
    return word;
}

struct bpf_outcome bpf_run(const struct sock_filter *code, size_t length, const struct seccomp_data *call)
{
    struct bpf_outcome outcome = { .is_constant = true };
    uint32_t a = 0, x = 0;

    for (size_t at = 0; at < length; at++) {
        const struct sock_filter *instruction = &code[at];

        outcome.steps++;
        switch (instruction->code) {
        case BPF_RET | BPF_K:
            outcome.action = instruction->k;
            return outcome;
        case BPF_LD | BPF_W | BPF_ABS:
            a = load(call, instruction->k);
            if (instruction->k > offsetof(struct seccomp_data, arch))
                outcome.is_constant = false;
            break;
        case BPF_LD | BPF_IMM:
            a = instruction->k;
            outcome.is_constant = false;
            break;
        case BPF_MISC | BPF_TAX:
            x = a;
            outcome.is_constant = false;
            break;
        case BPF_ALU | BPF_LSH | BPF_X:
            a <<= x % 32;
            outcome.is_constant = false;
            break;
        case BPF_ALU | BPF_AND | BPF_K:
            a &= instruction->k;
            break;
        case BPF_JMP | BPF_JA:
            at += instruction->k;
            break;
        default:
            at += compare(instruction, a) ? instruction->jt : instruction->jf;
        }
    }
    check(false, "the program of %zu instructions does not return", length);
    return outcome;
}
