/* Runs a seccomp filter as the kernel does. */
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bpf_outcome {
    uint32_t action;
    unsigned steps;
    bool is_constant; /* the kernel's seccomp_is_const_allow() can follow the path */
};

/* Fails the test at an unknown instruction, or at one that leaves the program or the data. */
struct bpf_outcome bpf_run(const struct sock_filter *code, size_t length, const struct seccomp_data *call);
