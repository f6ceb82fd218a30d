/* Loads one of the BPF programs that make-filter built from the system-call table. */
#pragma once

#include <linux/filter.h>

#include "tracer/linux/abi/syscall_table.h"

/*
 * A variant lacks the socket calls that its runs do not trap. The kernel compiles each instruction at the start of a
 * run, and skips the filter only for a call whose arguments it never looks at.
 */
enum filter_variant { FILTER_OPEN_NETWORK, FILTER_LIMITED_NETWORK, FILTER_HOST_RULES, FILTER_VARIANTS };

struct filter_program {
    const struct sock_filter *code;
    size_t length;
};

extern const struct filter_program filter_programs[FILTER_VARIANTS];

/* Installs the filter with a SECCOMP_RET_ value for each group. Returns what seccomp() does, or -errno. */
int filter_install(const uint32_t actions[GROUPS], unsigned long flags);

/* Whether this process is under the filter of a run. */
bool filter_is_installed(void);
