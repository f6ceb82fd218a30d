/* The waits of a DNS exchange. Each gives -ETIMEDOUT or -ECANCELED when its limit ends it. */
#pragma once

#include "supervisor/ask/answer.h"

/* `limit`, with a deadline at most `milliseconds` from now. */
struct wait_limit dns_wait_at_most(const struct wait_limit *limit, int milliseconds);

/* 0 while a wait may go on. */
int dns_wait_status(const struct wait_limit *limit);

/* Until poll() reports one of `events`, an error or a hang-up. */
int dns_wait_for(int fd, short events, const struct wait_limit *limit);

int dns_wait_for_lock(pthread_mutex_t *lock, const struct wait_limit *limit);
