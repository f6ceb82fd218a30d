/* Attaches to threads at the request of those that serve calls. attach_stop.c handles their stops. */
#include "tracer/linux/attach_thread.h"

#include <sys/eventfd.h>
#include <sys/ptrace.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/os/linux/proc.h"
#include "tracer/linux/abi/kernel.h"

/* The child of a vfork() may run no handler and is about to exec, so it is spared the stops. */
#define OPTIONS (PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC)

/* A thread in a wait that no signal ends may never stop, and the tracer thread may wait for a lock of the asker's. */
#define TIMEOUT_MS 5000
/* How long a released thread is kept free for its debugger, and how often it is tried again after that. */
#define RELEASE_MS 100
#define MAX_RELEASED 4096
#define MAX_PASSES 16

struct attach_request {
    int (*perform)(struct attach *attach, const struct attach_request *request);
    pid_t tid;
    const struct call *call;
    enum edit edit;
    struct added_flags flags;
    struct reply reply;
    struct registers *registers;
    bool done;
    int result;
    LIST_ENTRY(attach_request) link;
};

int attach_init(struct attach *attach, const struct broker *broker)
{
    *attach = (struct attach){ .broker = broker,
                               .wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .changed = PTHREAD_COND_INITIALIZER,
                               .restarts.can_have_call_stops = tracee_loses_first_argument };
    if (attach->wake < 0)
        return last_error();
    return 0;
}

struct attached_thread *attach_find(const struct attach *attach, pid_t tid)
{
    return number_map_find_record(&attach->threads, (uint64_t)tid);
}

struct attached_thread *attach_remember(struct attach *attach, pid_t tid)
{
    struct attached_thread *thread = number_map_add_record(&attach->threads, (uint64_t)tid, sizeof(*thread));

    if (thread) {
        thread->tid = tid;
        attach->in_use = true;
    }
    return thread;
}

void attach_drop_edit(struct attached_thread *thread)
{
    if (thread->edit == EDIT_HAND_OVER)
        close(thread->reply.value);
    if (thread->edit == EDIT_INJECTING)
        close_fd(&thread->injection.fd);
    thread->edit = EDIT_NONE;
}

void attach_forget(struct attach *attach, pid_t tid)
{
    auto_free struct attached_thread *thread = attach_find(attach, tid);

    if (thread)
        attach_drop_edit(thread);
    number_map_remove(&attach->threads, (uint64_t)tid);
    restart_forget(&attach->restarts, tid);
    attach->in_use = attach->threads.count || attach->released.count;
    pthread_cond_broadcast(&attach->changed);
}

/* A thread that a traced one has just started is traced before it has an entry, and cannot be seized again. */
static struct attached_thread *seize(struct attach *attach, pid_t tid)
{
    long options = OPTIONS | (attach->restarts.can_have_call_stops ? PTRACE_O_TRACEVFORKDONE : 0);
    struct attached_thread *thread = attach_find(attach, tid);

    if (thread || ptrace(PTRACE_SEIZE, tid, 0, options) < 0)
        return thread;
    return attach_remember(attach, tid);
}

static bool is_kept_for_debugger(const struct attach *attach, pid_t tid)
{
    const uint64_t *since = number_map_find(&attach->released, (uint64_t)tid);

    return since && now_ms() - (int64_t)*since < RELEASE_MS;
}

/* Returns whether the thread was not watched before. */
static bool watch_thread(struct attach *attach, pid_t tid)
{
    struct attached_thread *thread = NULL;

    if (!is_kept_for_debugger(attach, tid))
        thread = seize(attach, tid);
    if (!thread || thread->watches_signals)
        return false;
    thread->watches_signals = true;
    number_map_remove(&attach->released, (uint64_t)tid);
    return true;
}

/* Each thread is a link of that folder, besides its own two. A listing would take several times as long. */
static bool is_only_thread(int tasks)
{
    struct stat st;

    return fstat(tasks, &st) == 0 && st.st_nlink == 3;
}

/* A thread that is not traced yet can start another, so the list is read until it has no new one. */
static int watch_process(struct attach *attach, const struct attach_request *request)
{
    auto_close int tasks = -1;
    bool found_new = watch_thread(attach, request->tid);

    if (found_new)
        tasks = process_open(request->tid, "task", O_PATH);
    if (found_new && is_only_thread(tasks))
        return 0;
    for (int pass = 0; found_new && pass < MAX_PASSES; pass++) {
        auto_strv names = { 0 };

        found_new = false;
        list_folder_at(tasks, ".", &names);
        for (size_t i = 0; i < names.count; i++)
            found_new |= watch_thread(attach, (pid_t)strtol(names.items[i], NULL, 10));
    }
    return 0;
}

static void note_release(struct attach *attach, pid_t tid)
{
    uint64_t *since;

    /* Nothing tells of the end of a thread that is no longer traced. */
    if (attach->released.count >= MAX_RELEASED)
        number_map_free(&attach->released);
    since = number_map_add(&attach->released, (uint64_t)tid);
    if (since)
        *since = (uint64_t)now_ms();
}

/* Its debugger may have let go of it. */
static int watch_again(struct attach *attach, const struct attach_request *request)
{
    if (watch_thread(attach, request->tid))
        return 0;
    note_release(attach, request->tid);
    return -EPERM;
}

/* Only a tracee of this thread's can be interrupted, whether it has an entry yet or not. */
static int begin_release(struct attach *attach, const struct attach_request *request)
{
    bool is_new = !attach_find(attach, request->tid);
    struct attached_thread *thread;

    if (ptrace(PTRACE_INTERRUPT, request->tid, 0, 0) < 0) {
        attach_forget(attach, request->tid);
        return -ESRCH;
    }
    thread = attach_remember(attach, request->tid);
    if (!thread)
        return -ENOMEM;
    thread->wants_release = true;
    if (is_new || thread->watches_signals)
        note_release(attach, request->tid);
    return 0;
}

static struct attached_thread *interrupt(struct attach *attach, pid_t tid)
{
    struct attached_thread *thread = seize(attach, tid);

    if (!thread || ptrace(PTRACE_INTERRUPT, tid, 0, 0) != 0)
        return NULL;
    return thread;
}

static struct raw_call raw_call_of(const struct call *call)
{
    struct raw_call raw = { .nr = call->nr };

    memcpy(raw.args, call->args, sizeof(raw.args));
    return raw;
}

static int begin_edit(struct attach *attach, const struct attach_request *request)
{
    struct attached_thread *thread = interrupt(attach, request->tid);

    if (!thread)
        return -EPERM;
    attach_drop_edit(thread);
    thread->edit = request->edit;
    thread->edited_call = raw_call_of(request->call);
    thread->flags = request->flags;
    thread->reply = request->reply;
    return 0;
}

static int begin_reading_registers(struct attach *attach, const struct attach_request *request)
{
    struct attached_thread *thread = interrupt(attach, request->tid);

    if (!thread)
        return -EPERM;
    thread->registers = request->registers;
    return 0;
}

void attach_handle_wake(struct attach *attach)
{
    struct attach_request *request;
    eventfd_t count;

    eventfd_read(attach->wake, &count);
    pthread_mutex_lock(&attach->lock);
    while ((request = LIST_FIRST(&attach->requests))) {
        LIST_REMOVE(request, link);
        request->result = request->perform(attach, request);
        request->done = true;
    }
    pthread_mutex_unlock(&attach->lock);
    pthread_cond_broadcast(&attach->changed);
}

/* With the lock held. False once it is too late. */
static bool await_change(struct attach *attach, const struct timespec *until)
{
    return pthread_cond_clockwait(&attach->changed, &attach->lock, CLOCK_MONOTONIC, until) == 0;
}

static int submit(struct attach *attach, struct attach_request request)
{
    struct timespec until = moment_in(CLOCK_MONOTONIC, TIMEOUT_MS);

    pthread_mutex_lock(&attach->lock);
    LIST_INSERT_HEAD(&attach->requests, &request, link);
    pthread_mutex_unlock(&attach->lock);
    eventfd_write(attach->wake, 1);
    pthread_mutex_lock(&attach->lock);
    while (!request.done && await_change(attach, &until))
        ;
    if (!request.done) {
        LIST_REMOVE(&request, link);
        request.result = -ETIMEDOUT;
    }
    pthread_mutex_unlock(&attach->lock);
    return request.result;
}

bool attach_begin_call(struct attach *attach, const struct call *call)
{
    struct attached_thread *thread;
    bool may_be_free;
    uint64_t *since;

    if (!attach->in_use)
        return false;
    pthread_mutex_lock(&attach->lock);
    thread = attach_find(attach, call->tid);
    if (thread)
        thread->may_wait = false;
    since = number_map_find(&attach->released, (uint64_t)call->tid);
    may_be_free = !thread && since && !is_kept_for_debugger(attach, call->tid);
    pthread_mutex_unlock(&attach->lock);
    if (may_be_free)
        return submit(attach, (struct attach_request){ .perform = watch_again, .tid = call->tid }) == 0;
    return thread;
}

void attach_end_call(struct attach *attach, const struct call *call, const struct reply *reply)
{
    bool interrupted = reply->kind == REPLY_RESULT && reply->value == -ERESTARTSYS;
    struct attached_thread *thread;

    if (!interrupted && !reply->may_wait)
        return;
    pthread_mutex_lock(&attach->lock);
    thread = attach_find(attach, call->tid);
    if (thread) {
        thread->may_wait = true;
        thread->latest_call = raw_call_of(call);
    }
    pthread_mutex_unlock(&attach->lock);
}

void attach_watch_signals(struct attach *attach, const struct call *call)
{
    const struct attached_thread *thread;
    bool watched;

    pthread_mutex_lock(&attach->lock);
    thread = attach_find(attach, call->tid);
    watched = thread && thread->watches_signals;
    pthread_mutex_unlock(&attach->lock);
    if (!watched)
        submit(attach, (struct attach_request){ .perform = watch_process, .tid = call->tid });
}

int attach_release(struct attach *attach, const struct call *call, pid_t tid)
{
    struct timespec until = moment_in(CLOCK_MONOTONIC, TIMEOUT_MS);

    if (submit(attach, (struct attach_request){ .perform = begin_release, .tid = tid }) < 0)
        return 0;
    if (tid == call->tid)
        return -ERESTARTNOINTR;
    pthread_mutex_lock(&attach->lock);
    while (attach_find(attach, tid) && await_change(attach, &until))
        ;
    pthread_mutex_unlock(&attach->lock);
    return 0;
}

static int make_stop(struct attach *attach, const struct attach_request *request)
{
    if (!interrupt(attach, request->tid))
        return -EPERM;
    return 0;
}

/* A group stop may just have ended. Only a thread that looks for signals on its way out gets its call restarted. */
bool attach_must_stop(struct attach *attach, const struct call *call, pid_t process)
{
    const struct attached_thread *thread, *first;
    bool wants_release, in_group_stop;

    pthread_mutex_lock(&attach->lock);
    thread = attach_find(attach, call->tid);
    first = attach_find(attach, process);
    wants_release = thread && thread->wants_release;
    in_group_stop = first && first != thread && first->in_group_stop;
    pthread_mutex_unlock(&attach->lock);
    if (wants_release)
        return true;
    return in_group_stop && submit(attach, (struct attach_request){ .perform = make_stop, .tid = call->tid }) == 0;
}

int attach_add_flags(struct attach *attach, const struct call *call, struct added_flags flags)
{
    struct attach_request request = { begin_edit, call->tid, call, EDIT_ADD_FLAGS, .flags = flags };

    return submit(attach, request);
}

int attach_hand_over(struct attach *attach, const struct call *call, struct reply reply)
{
    struct attach_request request = { begin_edit, call->tid, call, EDIT_HAND_OVER, .reply = reply };

    return submit(attach, request);
}

int attach_want_registers(struct attach *attach, const struct call *call, struct registers *room)
{
    return submit(attach,
                  (struct attach_request){ .perform = begin_reading_registers, .tid = call->tid, .registers = room });
}

void attach_await_registers(struct attach *attach, const struct call *call, const struct registers *room)
{
    struct timespec until = moment_in(CLOCK_MONOTONIC, TIMEOUT_MS);
    struct attached_thread *thread;

    pthread_mutex_lock(&attach->lock);
    for (bool in_time = true; (thread = attach_find(attach, call->tid)) && thread->registers == room;) {
        if (in_time)
            in_time = await_change(attach, &until);
        else
            thread->registers = NULL;
    }
    pthread_mutex_unlock(&attach->lock);
}
