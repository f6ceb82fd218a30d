#include "tracer/linux/receivers.h"

#include <poll.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/os/thread.h"
#include "tracer/linux/abi/kernel.h"

/* Each look takes a processor from the command for a moment, so they are few until one finds a call queued. */
#define CALM_WATCH_MS 4
#define CLOSE_WATCH_MS 1
#define QUEUED_SIGHTINGS 4

static short listener_state(const struct receivers *receivers)
{
    struct pollfd state = { receivers->listener, POLLIN };

    poll(&state, 1, 0);
    return state.revents;
}

bool receivers_receive(struct receivers *receivers, struct seccomp_notif *ret)
{
    do {
        *ret = (struct seccomp_notif){ 0 };
        if (ioctl(receivers->listener, SECCOMP_IOCTL_NOTIF_RECV, ret) == 0)
            return true;
    } while (!(listener_state(receivers) & (POLLHUP | POLLNVAL)));
    return false;
}

void receivers_begin_call(struct receivers *receivers)
{
    receivers->waiting--;
    receivers->received++;
    if (receivers->watchdog_asleep && atomic_exchange(&receivers->watchdog_asleep, false))
        sem_post(&receivers->watchdog);
}

bool receivers_end_call(struct receivers *receivers)
{
    int none = 0;

    return atomic_compare_exchange_strong(&receivers->waiting, &none, 1);
}

void receivers_want_another(struct receivers *receivers)
{
    receivers->wanted = true;
    sem_post(&receivers->watchdog);
}

static void *run_receiver(void *argument)
{
    const struct receivers *receivers = argument;

    receivers->serve(receivers->context);
    return NULL;
}

static void *run_first_receiver(void *argument)
{
    struct receivers *receivers = argument;

    while (sem_wait(&receivers->listening) < 0)
        ;
    return run_receiver(receivers);
}

static int add_receiver(struct receivers *receivers, void *(*run)(void *))
{
    int r;

    receivers->waiting++;
    r = start_thread(run, receivers);
    if (r < 0)
        receivers->waiting--;
    return r;
}

static void rest(struct receivers *receivers, bool idle, int milliseconds)
{
    struct timespec until;

    if (idle) {
        receivers->watchdog_asleep = true;
        if (receivers->waiting > 0)
            sem_wait(&receivers->watchdog);
        receivers->watchdog_asleep = false;
        if (receivers->wanted)
            return;
    }
    until = moment_in(CLOCK_MONOTONIC, milliseconds);
    sem_clockwait(&receivers->watchdog, CLOCK_MONOTONIC, &until);
}

/* Only the watchdog starts receivers, since a new thread inherits whatever identity its parent has borrowed. */
static void *watch(void *argument)
{
    struct receivers *receivers = argument;
    int queued = 0;

    for (bool idle = false;;) {
        unsigned before = receivers->received;
        bool wanted;

        rest(receivers, idle, queued ? CLOSE_WATCH_MS : CALM_WATCH_MS);
        idle = receivers->received == before;
        wanted = atomic_exchange(&receivers->wanted, false);
        /* A lone caller's next call is often there before its receiver is back, so one sighting means little. */
        if (receivers->waiting == 0 && (listener_state(receivers) & POLLIN))
            queued++;
        else
            queued = 0;
        if (receivers->waiting == 0 && (idle || wanted || queued >= QUEUED_SIGHTINGS)) {
            queued = 0;
            add_receiver(receivers, run_receiver);
        }
    }
    return NULL;
}

int receivers_start(struct receivers *receivers, void (*serve)(void *context), void *context)
{
    int r;

    *receivers = (struct receivers){ .serve = serve, .context = context, .listener = -1 };
    sem_init(&receivers->watchdog, 0, 0);
    sem_init(&receivers->listening, 0, 0);
    r = add_receiver(receivers, run_first_receiver);
    if (r < 0)
        return r;
    return start_thread(watch, receivers);
}

int receivers_listen(struct receivers *receivers, int listener)
{
    receivers->listener = listener;
    return or_errno(sem_post(&receivers->listening));
}
