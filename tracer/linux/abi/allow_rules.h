/* Instructions for a seccomp filter that lists the few calls of a helper program. */
#pragma once

#include <linux/filter.h>
#include <stddef.h>

#include "tracer/linux/abi/kernel.h"

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define ALLOW_CALL(name) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), ALLOW
