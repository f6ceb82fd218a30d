#include "supervisor/net/dns_wait.h"

#include <poll.h>

#include "base/clock.h"

struct wait_limit dns_wait_at_most(const struct wait_limit *limit, int milliseconds)
{
    int64_t latest = now_ms() + milliseconds;

    return (struct wait_limit){ .withdrawal = limit->withdrawal, .deadline = SMALLER(limit->deadline, latest) };
}

int dns_wait_status(const struct wait_limit *limit)
{
    enum answer_status status;

    if (!wait_is_over(limit, &status))
        return 0;
    if (status == ANSWER_WITHDRAWN)
        return -ECANCELED;
    return -ETIMEDOUT;
}

int dns_wait_for(int fd, short events, const struct wait_limit *limit)
{
    for (;;) {
        struct pollfd wanted = { .fd = fd, .events = events };
        int r = or_errno(poll(&wanted, 1, ms_until(dns_wait_at_most(limit, ASK_POLL_MS).deadline)));

        if (r > 0)
            return 0;
        if (r < 0 && r != -EINTR)
            return r;
        r = dns_wait_status(limit);
        if (r < 0)
            return r;
    }
}

int dns_wait_for_lock(pthread_mutex_t *lock, const struct wait_limit *limit)
{
    for (;;) {
        struct timespec until = moment_in(CLOCK_REALTIME, ASK_POLL_MS);
        int r;

        if (pthread_mutex_timedlock(lock, &until) == 0)
            return 0;
        r = dns_wait_status(limit);
        if (r < 0)
            return r;
    }
}
