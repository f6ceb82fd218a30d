/* Copies a regular file, by reflink where the file system can. */
#pragma once

#include "store/undo/record.h"

/* Makes `to` hold what `from` does, with its holes. */
int copy_contents(int from, int to);

/* Gives `to` the extended attributes of `from`, as far as it may. */
void copy_attributes(int from, int to);

/* Gives an open or pinned file the owner, as far as it may, and the mode and the time of `state`. */
int apply_state(int fd, const struct file_state *state);

/* The time alone. */
int apply_time(int fd, const struct file_state *state);

/*
 * A hash of some blocks from all over the first `length` bytes of a file, which may be pinned. It shows whether those
 * were rewritten, at a cost that does not grow with them, and can miss a small change.
 */
uint32_t sample_contents(int fd, uint64_t length);

/* Whether two open files hold the same bytes. False if either cannot be read. */
bool equal_contents(int a, int b);
