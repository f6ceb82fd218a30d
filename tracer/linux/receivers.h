/*
 * The threads that receive notifications.
 *
 * The kernel wakes every thread that waits for one, so normally one thread receives and serves. A watchdog adds
 * another whenever calls queue up or all receivers are stuck, and a receiver that finds one waiting retires.
 */
#pragma once

#include <linux/seccomp.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>

struct receivers {
    void (*serve)(void *context); /* a receiver's whole life */
    void *context;
    int listener;
    atomic_int waiting; /* receivers that have no call */
    atomic_uint received;
    atomic_bool watchdog_asleep, wanted;
    sem_t watchdog, listening;
};

/* Starts the watchdog and the first receiver, which waits for receivers_listen(). They last as long as the process. */
int receivers_start(struct receivers *receivers, void (*serve)(void *context), void *context);
int receivers_listen(struct receivers *receivers, int listener);

/* Waits for a notification. False once no process is left under the filter. */
bool receivers_receive(struct receivers *receivers, struct seccomp_notif *ret);

/* A receiver calls these around its serving of a call. If the second returns false, it has retired. */
void receivers_begin_call(struct receivers *receivers);
bool receivers_end_call(struct receivers *receivers);

/* Says that this receiver is about to block, so that another takes over at once. */
void receivers_want_another(struct receivers *receivers);
