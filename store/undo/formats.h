/* What undo knows of the insides of two kinds of file, which their programs rewrite without losing anything. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * A hash of what a git index stages: each entry's path, mode, object and flags, but not the file times that git
 * refreshes. 0 for any other file, and for a split index, whose entries are elsewhere.
 */
uint32_t git_index_fingerprint(int fd);

/* The same for an index in memory. */
uint32_t git_index_fingerprint_of(const char *bytes, size_t length);

/* The size in bytes that an SQLite database gives for itself. 0 for any other file. The descriptor may be O_PATH. */
uint64_t sqlite_database_size(int fd);
