/* The floor: a Landlock ruleset under which the command can change nothing by itself. */
#pragma once

#include "policy/paths/rules.h"

/* The kernel's Landlock ABI, or 0 without Landlock. */
int floor_abi(void);

/*
 * Confines the calling thread, which has no_new_privs, to opening /dev/null and terminals for writing.
 * Where `binds_continue` in the kernel, it may also bind sockets in the policy's writable roots.
 */
int floor_lay(int abi, const struct policy *policy, bool binds_continue);

/* Confines the calling thread to binding sockets below `folder`. */
int floor_lay_for_socket(int abi, int folder);
