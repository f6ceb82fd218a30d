/* Ownership that ends with a scope, and the few macros that every file needs. */
#pragma once

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define CLEANUP(function) __attribute__((cleanup(function)))

#define auto_close CLEANUP(close_fd)
#define auto_free CLEANUP(free_pointer)
#define auto_closedir CLEANUP(close_dir)
#define auto_fclose CLEANUP(close_file)

/* Closes `*fd` if it is open and marks it closed. Keeps errno. */
static inline void close_fd(int *fd)
{
    int saved = errno;

    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

static inline void free_pointer(void *pointer)
{
    free(*(void **)pointer);
}

static inline void close_dir(DIR **dir)
{
    if (*dir)
        closedir(*dir);
}

static inline void close_file(FILE **file)
{
    if (*file)
        fclose(*file);
}

/* Moves a descriptor out of a variable that would close it. */
static inline int take_fd(int *fd)
{
    int taken = *fd;

    *fd = -1;
    return taken;
}

/* Moves a pointer out of a variable that would free it. */
static inline void *take_pointer(void *pointer)
{
    void *taken = *(void **)pointer;

    *(void **)pointer = NULL;
    return taken;
}

/* The failure that errno holds, as a value that is sure to be negative. */
static inline int last_error(void)
{
    int code = -errno;

    if (code >= 0)
        return -EIO;
    return code;
}

/* Turns a libc result into the value itself or -errno. */
static inline int or_errno(long result)
{
    if (result < 0)
        return last_error();
    return (int)result;
}
