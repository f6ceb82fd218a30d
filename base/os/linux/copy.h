/* Copies regular files, by reflink where the file system can, and compares them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Makes `to` hold what `from` does, with its holes. */
int copy_contents(int from, int to);

/* Gives `to` the extended attributes of `from`, as far as it may. */
void copy_attributes(int from, int to);

/*
 * A hash of some blocks from all over the first `length` bytes of a file, which may be pinned. It shows whether those
 * were rewritten, at a cost that does not grow with them, and can miss a small change.
 */
uint32_t sample_contents(int fd, uint64_t length);

/* Whether two open files hold the same bytes. False if either cannot be read. */
bool equal_contents(int a, int b);
