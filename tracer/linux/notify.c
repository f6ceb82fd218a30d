/* The back end on seccomp user notifications. */
#include <sys/queue.h>

#include "base/clock.h"
#include "base/debug.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/attach.h"
#include "tracer/linux/receivers.h"
#include "tracer/linux/trap_method.h"

#define RETURN_MS 500

/* A processor that is idle for longer goes into a sleep from which it is slow to wake. */
#define RAPID_CALLS_US 200

struct pool {
    struct broker *broker;
    struct receivers receivers;
    atomic_bool takes_turns;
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
    bool is_away, is_answered;
    LIST_ENTRY(notified_call) link;
    struct registers registers; /* none known until they are asked for */
};

static bool still_waits(const struct call *call)
{
    const struct notified_call *notified = (const struct notified_call *)call;

    return ioctl(notified->pool->receivers.listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &notified->id) == 0;
}

static void call_blocks(const struct call *call)
{
    receivers_want_another(&((const struct notified_call *)call)->pool->receivers);
}

/*
 * Whether a call and its answer wake the other side on the waker's processor, which is usually fastest. It is a matter
 * of speed alone, so threads may race for it. Before Linux 6.6 it fails.
 */
static void set_taking_turns(struct pool *pool, bool takes_turns)
{
    if (pool->takes_turns != takes_turns && atomic_exchange(&pool->takes_turns, takes_turns) != takes_turns)
        ioctl(pool->receivers.listener, NOTIF_SET_FLAGS, takes_turns ? NOTIF_SYNC_WAKE_UP : 0);
}

static int hand_over(struct pool *pool, uint64_t id, struct reply reply)
{
    struct seccomp_notif_addfd addition = { .id = id,
                                            .flags = SECCOMP_ADDFD_FLAG_SEND,
                                            .srcfd = (uint32_t)reply.value,
                                            .newfd_flags = reply.close_on_exec ? O_CLOEXEC : 0 };
    int r;

    pthread_rwlock_rdlock(&pool->handover);
    r = or_errno(ioctl(pool->receivers.listener, SECCOMP_IOCTL_NOTIF_ADDFD, &addition));
    close(reply.value);
    pthread_rwlock_unlock(&pool->handover);
    return r;
}

static int replace_descriptor(const struct call *call, struct replacement replacement)
{
    const struct notified_call *notified = (const struct notified_call *)call;
    struct seccomp_notif_addfd addition = { .id = notified->id,
                                            .flags = SECCOMP_ADDFD_FLAG_SETFD,
                                            .srcfd = (uint32_t)replacement.fd,
                                            .newfd = (uint32_t)replacement.target,
                                            .newfd_flags = replacement.close_on_exec ? O_CLOEXEC : 0 };
    int r = or_errno(ioctl(notified->pool->receivers.listener, SECCOMP_IOCTL_NOTIF_ADDFD, &addition));

    return SMALLER(r, 0);
}

static void send_response(struct pool *pool, uint64_t id, struct reply reply)
{
    struct seccomp_notif_resp response = { .id = id };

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
    ioctl(pool->receivers.listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static void answer(struct pool *pool, uint64_t id, struct reply reply)
{
    if (reply.kind == REPLY_DESCRIPTOR) {
        reply = (struct reply){ REPLY_RESULT, hand_over(pool, id, reply) };
        if (reply.value >= 0)
            return;
    }
    if (reply.kind == REPLY_WITH_FLAGS)
        reply = (struct reply){ REPLY_RESULT, -ERESTARTNOINTR };
    set_taking_turns(pool, true);
    send_response(pool, id, reply);
}

/* The receiver has more to do, so the caller is better off on another processor. */
static void let_exec_begin(const struct call *call)
{
    struct notified_call *notified = (struct notified_call *)call;

    set_taking_turns(notified->pool, false);
    send_response(notified->pool, notified->id, (struct reply){ .kind = REPLY_SETTLED });
    set_taking_turns(notified->pool, true);
    notified->is_answered = true;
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

/*
 * The kernel wakes a caller that gets a descriptor on an idle processor. If the receiver followed it there for the next
 * call, the two would swap processors all the time, and each would find its caches cold.
 */
static void serve_call(struct notified_call *notified, bool is_rapid)
{
    struct pool *pool = notified->pool;
    struct call *call = &notified->call;
    struct reply reply;

    call->is_watched = attach_begin_call(&pool->attach, call);
    reply = broker_serve(pool->broker, call);
    attach_end_call(&pool->attach, call, &reply);
    if (notified->is_answered) {
        invariant(reply.kind == REPLY_SETTLED);
        /* Or the next caller would wait for them to be closed. */
        caller_handles_free(call->handles);
        return;
    }
    if (reply.kind == REPLY_DESCRIPTOR && reply.only_path)
        reply = hand_over_by_ptrace(call, reply);
    if (reply.kind == REPLY_DESCRIPTOR)
        set_taking_turns(pool, !is_rapid);
    answer(pool, notified->id, reply);
}

static void serve_calls(void *context)
{
    static const struct call_ops ops = { .waits = still_waits,
                                         .blocks = call_blocks,
                                         .registers = call_registers,
                                         .add_flags = add_flags,
                                         .replace_descriptor = replace_descriptor,
                                         .let_exec_begin = let_exec_begin,
                                         .watch_signals = watch_signals,
                                         .release = release,
                                         .must_stop = must_stop };
    CLEANUP(caller_handles_free) struct caller_handles handles = NO_CALLER_HANDLES;
    struct pool *pool = context;
    struct seccomp_notif notice;
    int64_t last_answer = 0;

    while (receivers_receive(&pool->receivers, &notice)) {
        struct notified_call notified = { { &ops, (pid_t)notice.pid, notice.data.arch, notice.data.nr,
                                            .handles = &handles },
                                          pool,
                                          notice.id,
                                          notice.data.instruction_pointer };

        if (pass_on(pool, &notice))
            continue;
        receivers_begin_call(&pool->receivers);
        memcpy(notified.call.args, notice.data.args, sizeof(notified.call.args));
        serve_call(&notified, now_us() - last_answer < RAPID_CALLS_US);
        last_answer = now_us();
        if (!receivers_end_call(&pool->receivers))
            return;
    }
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
    *pool = (struct pool){ broker, .handover = PTHREAD_RWLOCK_INITIALIZER,
                           .away = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER } };
    r = attach_init(&pool->attach, broker);
    *ret = (struct service){ pool, pool->attach.wake, handle_wake, observe };
    if (r < 0)
        return r;
    return receivers_start(&pool->receivers, serve_calls, pool);
}

static int start(struct broker *broker, pid_t command, int listener, struct service *service)
{
    struct pool *pool = service->state;

    (void)broker, (void)command;
    return receivers_listen(&pool->receivers, listener);
}

const struct trap_method notify_method = {
    "notify", SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER | FILTER_FLAG_WAIT_KILLABLE_RECV, start, prepare,
};
