/* Tells the command's processes from the supervisor's other descendants, such as its helpers. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Whether the process is in the command's sandbox, and so one that the floor would let the command look into. */
bool is_member_of_sandbox(pid_t pid);
