#include "base/clock.h"

#include <limits.h>
#include <stdio.h>

int64_t now_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t now_ms(void)
{
    return now_us() / 1000;
}

int64_t deadline_in(double seconds)
{
    if (seconds > 0)
        return now_ms() + (int64_t)(seconds * 1000) + 1;
    return NO_DEADLINE;
}

int ms_until(int64_t deadline)
{
    int64_t left;

    if (deadline == NO_DEADLINE)
        return -1;
    left = deadline - now_ms();
    if (left < 0)
        return 0;
    if (left > INT_MAX)
        return INT_MAX;
    return (int)left;
}

struct timespec moment_in(clockid_t clock, int milliseconds)
{
    struct timespec moment;

    clock_gettime(clock, &moment);
    moment.tv_nsec += milliseconds * 1000000L;
    moment.tv_sec += moment.tv_nsec / 1000000000;
    moment.tv_nsec %= 1000000000;
    return moment;
}

struct timestamp timestamp(void)
{
    struct timespec now = moment_in(CLOCK_REALTIME, 0);
    struct timestamp stamp;
    struct tm utc;
    size_t length = strftime(stamp.text, sizeof(stamp.text), "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));

    snprintf(stamp.text + length, sizeof(stamp.text) - length, ".%06dZ", (int)(now.tv_nsec / 1000));
    return stamp;
}
