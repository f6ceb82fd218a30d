/*
 * The few things that the notify back end needs ptrace for: to restart a trapped call that a signal interrupted, to
 * read a caller's registers, to add a flag to a call, and to hand over an O_PATH descriptor.
 *
 * Only the tracer thread may use ptrace, and that is the supervisor's first. The functions that take a `call` are for
 * the threads that serve calls: they pass a request to it, and wait.
 */
#pragma once

#include <sys/queue.h>

#include "base/number_map.h"
#include "tracer/linux/broker.h"
#include "tracer/linux/restart.h"

struct attach {
    const struct broker *broker;
    int wake; /* an eventfd, readable when attach_handle_wake() has work */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    LIST_HEAD(, attach_request) requests;
    struct number_map threads;  /* from an id to its struct attached_thread */
    struct number_map released; /* from the id of a thread that was left to a debugger, to when */
    atomic_bool in_use;         /* either map has an entry */
    struct restarts restarts;
};

int attach_init(struct attach *attach, const struct broker *broker);

/* The tracer thread's part; see struct service. */
void attach_handle_wake(struct attach *attach);
bool attach_observe(struct attach *attach, pid_t tid, int *status);

/* Around the serving of each call. The first returns whether the thread is traced. */
bool attach_begin_call(struct attach *attach, const struct call *call);
void attach_end_call(struct attach *attach, const struct call *call, const struct reply *reply);

/* Traces the caller's threads, and those that they start, each until it execs. */
void attach_watch_signals(struct attach *attach, const struct call *call);

/* Stops tracing `tid`. -ERESTARTNOINTR if that is the caller, which has to leave its call for it. */
int attach_release(struct attach *attach, const struct call *call, pid_t tid);

/* Whether the thread has to leave its call in order to stop, though it shows no pending signal. */
bool attach_must_stop(struct attach *attach, const struct call *call, pid_t process);

/*
 * These three take effect as the thread leaves its call, so a 0 must be followed by the answer -ERESTARTNOINTR. They
 * fail if the thread has another tracer, or ptrace is refused.
 */
int attach_add_flags(struct attach *attach, const struct call *call, struct added_flags flags);
int attach_hand_over(struct attach *attach, const struct call *call, struct reply reply); /* a 0 takes it over */
int attach_want_registers(struct attach *attach, const struct call *call, struct registers *room);

/* Waits until `room` has the registers, or never will. */
void attach_await_registers(struct attach *attach, const struct call *call, const struct registers *room);
