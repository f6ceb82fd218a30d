/* Errors that carry what was being done. */
#pragma once

#include "base/cleanup.h"

struct error {
    char text[1024];
};

void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Like error_set(), followed by ": " and the text of the -errno `code`. */
void error_set_cause(struct error *error, int code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Both describe a failure and yield the -errno `code`, for `return fail(...)`. */
#define fail(error, code, ...) (error_set(error, __VA_ARGS__), (code))
#define fail_with_cause(error, code, ...)           \
    ({                                              \
        int code_ = (code);                         \
        error_set_cause(error, code_, __VA_ARGS__); \
        code_;                                      \
    })
