/* Loads the BPF program that make-filter built from the system-call table. */
#pragma once

#include <linux/filter.h>

#include "tracer/linux/abi/syscall_table.h"

extern const struct sock_filter filter_program[];
extern const size_t filter_length;

/* Installs the filter with a SECCOMP_RET_ value for each group. Returns what seccomp() does, or -errno. */
int filter_install(const uint32_t actions[GROUPS], unsigned long flags);

/* Whether this process is under the filter of a run. */
bool filter_is_installed(void);
