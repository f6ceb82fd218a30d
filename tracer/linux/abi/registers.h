/* A thread's general registers, under the numbers that DWARF gives them on this processor. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define MAX_REGISTERS 33

struct registers {
    uint64_t known; /* a bit for each of `values` */
    uint64_t values[MAX_REGISTERS];
};

/* Defined in registers_PROCESSOR.c. */
extern const struct register_layout {
    unsigned count, stack_pointer, program_counter;
    size_t offsets[MAX_REGISTERS]; /* in struct user_regs_struct */
} register_layout;

/* All of them, from a tracee of the calling thread. -ESRCH unless it is stopped; -ENOEXEC for a 32-bit program. */
int registers_of_tracee(pid_t tid, struct registers *ret);

/* The stack pointer and program counter alone, which /proc gives for a thread that sleeps in a call. */
int registers_of_sleeper(pid_t tid, struct registers *ret);
