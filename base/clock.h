/* Deadlines on the monotonic clock, in milliseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define NO_DEADLINE INT64_MAX
#define DAY_SECONDS 86400L

int64_t now_ms(void);
int64_t now_us(void);

/* The moment `seconds` from now; NO_DEADLINE for zero. */
int64_t deadline_in(double seconds);

/* The time left, as poll() takes it: -1 for NO_DEADLINE, 0 once it has passed. */
int ms_until(int64_t deadline);

/* The moment `milliseconds` from now, for the calls that wait until one. */
struct timespec moment_in(clockid_t clock, int milliseconds);

/* The present in UTC, as 2026-01-31T12:00:00.123456Z. */
struct timestamp {
    char text[40];
};

struct timestamp timestamp(void);
