/* Means of diagnosis: the output of STILE_DEBUG, and assertions that are never compiled out. */
#pragma once

#include <stdbool.h>

#include "base/cleanup.h"

/* Where the output goes; -1 for nowhere. It is set once, before there is a second thread or process. */
extern int debug_fd;

static inline bool debug_is_on(void)
{
    return __builtin_expect(debug_fd >= 0, false);
}

/* Writes one line. While the output is off, the arguments are not even evaluated. */
#define log_debug(...)                \
    do {                              \
        if (debug_is_on())            \
            debug_write(__VA_ARGS__); \
    } while (0)

/* Keeps errno. */
void debug_write(const char *format, ...) PRINTF_LIKE(1, 2);

/*
 * Aborts unless the condition holds. That fails closed: when the front or the supervisor dies, the other ends the
 * command. It is for stile's own mistakes, never for what a command or a file can bring about.
 */
#define invariant(condition)                                  \
    do {                                                      \
        if (__builtin_expect(!(condition), false))            \
            invariant_failed(__FILE__, __LINE__, #condition); \
    } while (0)

_Noreturn void invariant_failed(const char *file, int line, const char *condition);
