/*
 * Runs stile-unwind, which walks a paused thread's stack in a process of its own.
 *
 * Its standard input holds a struct registers and then the text of /proc/TID/maps, and UNWIND_MEMORY_FD is the open
 * /proc/TID/mem. For each frame, innermost first, it prints a line: the address in hexadecimal, a space, and the
 * function's name if that is known.
 */
#pragma once

#include "base/buf.h"
#include "tracer/linux/abi/registers.h"

#define UNWIND_MEMORY_FD 3
#define UNWIND_MAX_FRAMES 32
#define UNWIND_MAX_NAME 256

/* Appends the lines that the program printed within its time limit. -ENOENT if it is not installed. */
int unwinder_run(pid_t tid, const struct registers *registers, const struct buf *maps, struct buf *lines);
