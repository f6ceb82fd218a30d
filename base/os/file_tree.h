/* Measures and removes trees of files that a command may have written. No symbolic link is followed. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

/* What removing the file would free. A file that has another name frees nothing. */
static inline uint64_t room_taken(const struct stat *st)
{
    if (S_ISREG(st->st_mode) && st->st_nlink > 1)
        return 0;
    return (uint64_t)st->st_blocks * S_BLKSIZE;
}

/* The same for `name` and all that can be seen below it. */
uint64_t room_taken_by_tree(int at, const char *name);

/* Removes `name`, if it is there, whatever its modes and its depth. Goes on after a failure, and returns the first. */
int remove_tree(int at, const char *name);
