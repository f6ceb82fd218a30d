/* Breaks this thread's blocking calls with EINTR at a steady pace, so that it can look after other things. */
#pragma once

#include <time.h>

int ticker_start(timer_t *ret, int milliseconds);
void ticker_stop(timer_t ticker);
