#include <stddef.h>
#include <sys/user.h>

#include "tracer/linux/abi/registers.h"

#define AT(name) offsetof(struct user_regs_struct, name)

const struct register_layout register_layout = {
    .count = 17,
    .stack_pointer = 7,
    .program_counter = 16,
    .offsets = { AT(rax), AT(rdx), AT(rcx), AT(rbx), AT(rsi), AT(rdi), AT(rbp), AT(rsp), AT(r8), AT(r9), AT(r10),
                 AT(r11), AT(r12), AT(r13), AT(r14), AT(r15), AT(rip) },
};
