/* Loads one of the BPF programs that make-filter built from the system-call table. */
#pragma once

#include <linux/filter.h>

#include "tracer/linux/abi/syscall_table.h"

/* make-filter fails beyond this. It keeps the copy that a start makes on the stack to one page. */
#define FILTER_MAX_LENGTH 512

#define FILTER_GROUP_BIT(group) (1U << (group))
_Static_assert(GROUPS <= 32, "a set of groups has 32 bits");

/*
 * A variant lacks the rows of some groups, and is for runs that allow those. The kernel compiles each instruction at
 * the start of a run, and skips the filter only for a call whose arguments it never looks at.
 */
struct filter_variant {
    uint32_t omitted;
    uint32_t start, length; /* in filter_code; a pointer would need a relocation at each start */
};

extern const struct sock_filter filter_code[];

/* The last one omits nothing. */
extern const struct filter_variant filter_variants[];

/* Writes the program that has a SECCOMP_RET_ value for each group, and returns its length. */
size_t filter_build(const uint32_t actions[GROUPS], struct sock_filter code[FILTER_MAX_LENGTH]);

/* Installs that program. Returns what seccomp() does, or -errno. */
int filter_install(const uint32_t actions[GROUPS], unsigned long flags);

/* Whether this process is under the filter of a run. */
bool filter_is_installed(void);
