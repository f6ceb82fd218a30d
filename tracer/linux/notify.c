/*
 * The back end on seccomp user notifications.
 *
 * The kernel wakes every thread that waits for a notification, so normally one thread receives and serves. A watchdog
 * adds another whenever calls queue up or all receivers are stuck, and a receiver that finds one waiting retires.
 */
#include <poll.h>
#include <semaphore.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "base/os/thread.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/attach.h"
#include "tracer/linux/trap_method.h"

#define WATCH_MS 1
#define QUEUED_SIGHTINGS 4
#define RETURN_MS 500

struct pool {
    struct broker *broker;
    int listener;
    atomic_int waiting; /* receivers that have no call */
    atomic_uint received;
    atomic_bool watchdog_asleep, wanted;
    sem_t watchdog, listening;
    /* Shared while a descriptor is handed over: a file that we still hold could not be executed, or locked anew. */
    pthread_rwlock_t handover;
    /* Calls that were sent back for the sake of their registers, and are expected again. */
    struct {
        pthread_mutex_t lock;
        pthread_cond_t returned;
        LIST_HEAD(, notified_call) calls;
        atomic_int count;
    } away;
    struct attach attach;
};

struct notified_call {
    struct call call;
    struct pool *pool;
    uint64_t id, instruction;
    bool is_away;
    LIST_ENTRY(notified_call) link;
    struct registers registers; /* none known until they are asked for */
};

static bool still_waits(const struct call *call)
{
    const struct notified_call *notified = (const struct notified_call *)call;

    return ioctl(notified->pool->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &notified->id) == 0;
}

static void call_blocks(const struct call *call)
{
    struct pool *pool = ((const struct notified_call *)call)->pool;

    pool->wanted = true;
    sem_post(&pool->watchdog);
}

static int hand_over(struct pool *pool, uint64_t id, struct reply reply)
{
    struct seccomp_notif_addfd addition = { .id = id,
                                            .flags = SECCOMP_ADDFD_FLAG_SEND,
                                            .srcfd = (uint32_t)reply.value,
                                            .newfd_flags = reply.close_on_exec ? O_CLOEXEC : 0 };
    int r;

    pthread_rwlock_rdlock(&pool->handover);
    r = or_errno(ioctl(pool->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &addition));
    close(reply.value);
    pthread_rwlock_unlock(&pool->handover);
    return r;
}

static void answer(struct pool *pool, uint64_t id, struct reply reply)
{
    struct seccomp_notif_resp response = { .id = id };

    if (reply.kind == REPLY_DESCRIPTOR) {
        reply = (struct reply){ REPLY_RESULT, hand_over(pool, id, reply) };
        if (reply.value >= 0)
            return;
    }
    if (reply.kind == REPLY_WITH_FLAGS)
        reply = (struct reply){ REPLY_RESULT, -ERESTARTNOINTR };
    if (reply.kind == REPLY_SETTLED) {
        pthread_rwlock_wrlock(&pool->handover);
        pthread_rwlock_unlock(&pool->handover);
    }
    if (reply.kind != REPLY_RESULT)
        response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else if (reply.value < 0)
        response.error = reply.value;
    else
        response.val = reply.value;
    ioctl(pool->listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static void expect_return(struct notified_call *notified)
{
    struct pool *pool = notified->pool;

    pthread_mutex_lock(&pool->away.lock);
    notified->is_away = true;
    LIST_INSERT_HEAD(&pool->away.calls, notified, link);
    pool->away.count++;
    pthread_mutex_unlock(&pool->away.lock);
}

/* A signal handler may keep the thread for long, or for good. The call then keeps its old id, which is void. */
static void await_return(struct notified_call *notified, int milliseconds)
{
    struct timespec until = moment_in(CLOCK_MONOTONIC, milliseconds);
    struct pool *pool = notified->pool;

    pthread_mutex_lock(&pool->away.lock);
    while (notified->is_away &&
           pthread_cond_clockwait(&pool->away.returned, &pool->away.lock, CLOCK_MONOTONIC, &until) == 0)
        ;
    LIST_REMOVE(notified, link);
    pool->away.count--;
    pthread_mutex_unlock(&pool->away.lock);
}

static bool is_same_call(const struct notified_call *notified, const struct seccomp_notif *notice)
{
    return notified->call.tid == (pid_t)notice->pid && notified->call.nr == notice->data.nr &&
           notified->instruction == notice->data.instruction_pointer &&
           memcmp(notified->call.args, notice->data.args, sizeof(notified->call.args)) == 0;
}

/* Gives a call that has come back to the thread that was serving it. Returns false for any other call. */
static bool pass_on(struct pool *pool, const struct seccomp_notif *notice)
{
    struct notified_call *notified;

    if (pool->away.count == 0)
        return false;
    pthread_mutex_lock(&pool->away.lock);
    notified = LIST_FIRST(&pool->away.calls);
    while (notified && !(notified->is_away && is_same_call(notified, notice)))
        notified = LIST_NEXT(notified, link);
    if (notified) {
        notified->id = notice->id;
        notified->is_away = false;
        pthread_cond_broadcast(&pool->away.returned);
    }
    pthread_mutex_unlock(&pool->away.lock);
    return notified;
}

static struct attach *attach_of(const struct call *call)
{
    return &((const struct notified_call *)call)->pool->attach;
}

/*
 * A thread that waits for its answer does not stop for ptrace, so it is told to make the call again. It stops on the
 * way, before it looks at any signal.
 */
static void read_registers(struct notified_call *notified)
{
    const struct call *call = &notified->call;

    if (attach_want_registers(attach_of(call), call, &notified->registers) < 0)
        return;
    expect_return(notified);
    call_blocks(call);
    answer(notified->pool, notified->id, (struct reply){ REPLY_RESULT, -ERESTARTNOINTR });
    attach_await_registers(attach_of(call), call, &notified->registers);
    await_return(notified, RETURN_MS);
}

static int call_registers(const struct call *call, struct registers *ret)
{
    struct notified_call *notified = (struct notified_call *)call;

    if (!still_waits(call))
        return -ESRCH;
    if (!notified->registers.known)
        read_registers(notified);
    if (!notified->registers.known)
        return registers_of_sleeper(call->tid, ret);
    *ret = notified->registers;
    return 0;
}

static int add_flags(const struct call *call, struct added_flags flags)
{
    return attach_add_flags(attach_of(call), call, flags);
}

static void watch_signals(const struct call *call)
{
    attach_watch_signals(attach_of(call), call);
}

static int release(const struct call *call, pid_t tid)
{
    return attach_release(attach_of(call), call, tid);
}

static bool must_stop(const struct call *call, pid_t process)
{
    return attach_must_stop(attach_of(call), call, process);
}

/* The kernel's own way refuses an O_PATH descriptor. Callers of openat2() are ready for its absence. */
static struct reply hand_over_by_ptrace(const struct call *call, struct reply reply)
{
    if (attach_hand_over(attach_of(call), call, reply) == 0)
        return (struct reply){ REPLY_RESULT, -ERESTARTNOINTR };
    close(reply.value);
    return (struct reply){ REPLY_RESULT, -ENOSYS };
}

static short listener_state(const struct pool *pool)
{
    struct pollfd state = { pool->listener, POLLIN };

    poll(&state, 1, 0);
    return state.revents;
}

/* Returns false once no process is left under the filter. */
static bool receive(struct pool *pool, struct seccomp_notif *notice)
{
    for (;;) {
        *notice = (struct seccomp_notif){ 0 };
        if (ioctl(pool->listener, SECCOMP_IOCTL_NOTIF_RECV, notice) < 0) {
            if (listener_state(pool) & (POLLHUP | POLLNVAL))
                return false;
        } else if (!pass_on(pool, notice)) {
            return true;
        }
    }
}

static void *serve_calls(void *argument)
{
    static const struct call_ops ops = { .waits = still_waits,
                                         .blocks = call_blocks,
                                         .registers = call_registers,
                                         .add_flags = add_flags,
                                         .watch_signals = watch_signals,
                                         .release = release,
                                         .must_stop = must_stop };
    CLEANUP(caller_handles_free) struct caller_handles handles = { 0, -1, -1 };
    struct pool *pool = argument;
    struct seccomp_notif notice;

    /* Whoever started this thread has counted it as waiting. */
    while (receive(pool, &notice)) {
        struct notified_call notified = { { &ops, (pid_t)notice.pid, notice.data.arch, notice.data.nr,
                                            .handles = &handles },
                                          pool,
                                          notice.id,
                                          notice.data.instruction_pointer };
        struct reply reply;
        int none = 0;

        pool->waiting--;
        pool->received++;
        if (pool->watchdog_asleep && atomic_exchange(&pool->watchdog_asleep, false))
            sem_post(&pool->watchdog);
        memcpy(notified.call.args, notice.data.args, sizeof(notified.call.args));
        notified.call.is_watched = attach_begin_call(&pool->attach, &notified.call);
        reply = broker_serve(pool->broker, &notified.call);
        attach_end_call(&pool->attach, &notified.call, &reply);
        if (reply.kind == REPLY_DESCRIPTOR && reply.only_path)
            reply = hand_over_by_ptrace(&notified.call, reply);
        answer(pool, notified.id, reply);
        if (!atomic_compare_exchange_strong(&pool->waiting, &none, 1))
            break;
    }
    return NULL;
}

static void *serve_first_calls(void *argument)
{
    struct pool *pool = argument;

    while (sem_wait(&pool->listening) < 0)
        ;
    return serve_calls(pool);
}

static int add_receiver(struct pool *pool, void *(*receiver)(void *))
{
    int r;

    pool->waiting++;
    r = start_thread(receiver, pool);
    if (r < 0)
        pool->waiting--;
    return r;
}

static void rest(struct pool *pool, bool idle)
{
    struct timespec until;

    if (idle) {
        pool->watchdog_asleep = true;
        if (pool->waiting > 0)
            sem_wait(&pool->watchdog);
        pool->watchdog_asleep = false;
        if (pool->wanted)
            return;
    }
    until = moment_in(CLOCK_MONOTONIC, WATCH_MS);
    sem_clockwait(&pool->watchdog, CLOCK_MONOTONIC, &until);
}

/* Only the watchdog starts receivers, since a new thread inherits whatever identity its parent has borrowed. */
static void *watch(void *argument)
{
    struct pool *pool = argument;
    int queued = 0;

    for (bool idle = false;;) {
        unsigned before = pool->received;
        bool wanted;

        rest(pool, idle);
        idle = pool->received == before;
        wanted = atomic_exchange(&pool->wanted, false);
        /* A lone caller's next call is often there before its receiver is back, so one sighting means little. */
        if (pool->waiting == 0 && (listener_state(pool) & POLLIN))
            queued++;
        else
            queued = 0;
        if (pool->waiting == 0 && (idle || wanted || queued >= QUEUED_SIGHTINGS)) {
            queued = 0;
            add_receiver(pool, serve_calls);
        }
    }
    return NULL;
}

static void handle_wake(void *state)
{
    attach_handle_wake(&((struct pool *)state)->attach);
}

static bool observe(void *state, pid_t tid, int *status)
{
    return attach_observe(&((struct pool *)state)->attach, tid, status);
}

static int prepare(struct broker *broker, struct service *ret)
{
    /* It serves for as long as the process lives. */
    struct pool *pool = malloc(sizeof(*pool));
    int r;

    if (!pool)
        return -ENOMEM;
    *pool = (struct pool){ broker, -1, .handover = PTHREAD_RWLOCK_INITIALIZER,
                           .away = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER } };
    r = attach_init(&pool->attach, broker);
    *ret = (struct service){ pool, pool->attach.wake, handle_wake, observe };
    if (r < 0)
        return r;
    sem_init(&pool->watchdog, 0, 0);
    sem_init(&pool->listening, 0, 0);
    r = add_receiver(pool, serve_first_calls);
    if (r < 0)
        return r;
    return start_thread(watch, pool);
}

static int start(struct broker *broker, pid_t command, int listener, struct service *service)
{
    struct pool *pool = service->state;

    (void)broker, (void)command;
    pool->listener = listener;
    /* Caller and receiver take turns on one processor. Before Linux 6.6 this fails, and calls are only slower. */
    ioctl(listener, NOTIF_SET_FLAGS, NOTIF_SYNC_WAKE_UP);
    return or_errno(sem_post(&pool->listening));
}

const struct trap_method notify_method = {
    "notify", SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER | FILTER_FLAG_WAIT_KILLABLE_RECV, start, prepare,
};
