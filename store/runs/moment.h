/* Reads a moment as people write it. */
#pragma once

#include <stdbool.h>
#include <time.h>

/*
 * A span back from `now` such as 90s, 30m, 2h, 1h30m, 3d or 1w; the latest 13:00 or 13:00:30; today or yesterday; or a
 * date with an optional time. Times are local unless they end in Z or an offset. False for anything else.
 */
bool moment_parse(const char *text, struct timespec now, struct timespec *ret);
