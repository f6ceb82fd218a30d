/* What stile prints for a person. Each call writes one line, escaped for a terminal. */
#pragma once

#include <stdarg.h>

#include "base/cleanup.h"

/* To stderr, after "stile: ". */
void log_notice(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same, to `fd`. */
void log_notice_to(int fd, const char *format, ...) PRINTF_LIKE(2, 3);

/* To stdout. */
void print_line(const char *format, ...) PRINTF_LIKE(1, 2);

/* To `fd` in a single write, so that the lines of several threads do not mix. */
void write_line(int fd, const char *prefix, const char *format, va_list args) PRINTF_LIKE(3, 0);
