#include "base/os/ticker.h"

#include <signal.h>

#include "base/cleanup.h"

static void wake(int signal)
{
    (void)signal;
}

static void mask_tick(int how)
{
    sigset_t tick;

    sigemptyset(&tick);
    sigaddset(&tick, SIGRTMAX - 1);
    pthread_sigmask(how, &tick, NULL);
}

int ticker_start(timer_t *ret, int milliseconds)
{
    struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMAX - 1 };
    struct timespec period = { 0, milliseconds * 1000000L };

    event._sigev_un._tid = gettid();
    if (sigaction(event.sigev_signo, &(struct sigaction){ .sa_handler = wake }, NULL) < 0 ||
        timer_create(CLOCK_MONOTONIC, &event, ret) < 0)
        return last_error();
    mask_tick(SIG_UNBLOCK);
    timer_settime(*ret, 0, &(struct itimerspec){ period, period }, NULL);
    return 0;
}

void ticker_stop(timer_t ticker)
{
    timer_delete(ticker);
    mask_tick(SIG_BLOCK);
}
