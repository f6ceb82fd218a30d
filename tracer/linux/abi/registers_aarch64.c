#include <stddef.h>
#include <sys/user.h>

#include "tracer/linux/abi/registers.h"

#define AT(name) offsetof(struct user_regs_struct, name)
#define X(number) AT(regs[number])

const struct register_layout register_layout = {
    .count = 33,
    .stack_pointer = 31,
    .program_counter = 32,
    .offsets = { X(0),  X(1),  X(2),  X(3),  X(4),  X(5),  X(6),  X(7),  X(8),  X(9),   X(10),
                 X(11), X(12), X(13), X(14), X(15), X(16), X(17), X(18), X(19), X(20),  X(21),
                 X(22), X(23), X(24), X(25), X(26), X(27), X(28), X(29), X(30), AT(sp), AT(pc) },
};
