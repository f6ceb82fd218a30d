/* The system-call table as libseccomp compiles it. It shares no code with make-filter, whose programs it checks. */
#pragma once

#include <linux/filter.h>
#include <stddef.h>

enum reference_network { REFERENCE_OPEN_NETWORK, REFERENCE_LIMITED_NETWORK, REFERENCE_HOST_RULES, REFERENCE_NETWORKS };

/* For a call in a group, the program returns SECCOMP_RET_TRACE with that group. */
struct reference {
    struct sock_filter code[BPF_MAXINSNS];
    size_t length;
};

/* Returns 0 or -errno. */
int reference_build(enum reference_network network, struct reference *ret);
