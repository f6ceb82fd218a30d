#include "tracer/linux/restart.h"

#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/os/linux/proc.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/woken_call.h"

/* The stop for a signal follows the end of the call that it woke at once, unless another thread took the signal. */
#define SAME_WAIT_MS 250

enum phase { PHASE_NONE, PHASE_BEFORE_CALL, PHASE_IN_CALL, PHASE_WOKEN_AGAIN };

struct woken_thread {
    pid_t tid;
    enum phase phase;
    struct raw_call call;          /* the program's own, with its result so far */
    struct user_regs_struct saved; /* as that call left them */
    long part_length;              /* of the part of a transfer that is being moved; 0 for a wait */
    int64_t first_woken, last_woken;
    bool needs_call_stops;
    struct raw_call begun; /* the latest call of its own that those stops showed */
};

static struct woken_thread *find(const struct restarts *restarts, pid_t tid)
{
    return number_map_find_record(&restarts->threads, (uint64_t)tid);
}

static struct woken_thread *remember(struct restarts *restarts, pid_t tid)
{
    struct woken_thread *thread = number_map_add_record(&restarts->threads, (uint64_t)tid, sizeof(*thread));

    if (thread && !thread->tid)
        *thread = (struct woken_thread){ .tid = tid, .begun.nr = -1 };
    return thread;
}

void restart_forget(struct restarts *restarts, pid_t tid)
{
    free(find(restarts, tid));
    number_map_remove(&restarts->threads, (uint64_t)tid);
}

static bool resume(pid_t tid)
{
    ptrace(PTRACE_SYSCALL, tid, 0, 0);
    return true;
}

static bool make_call(struct woken_thread *thread, const struct raw_call *call)
{
    if (tracee_call(thread->tid, &thread->saved, true, call->nr, call->args) < 0)
        return false;
    thread->phase = PHASE_BEFORE_CALL;
    return resume(thread->tid);
}

static bool move_next_part(struct woken_thread *thread)
{
    struct raw_call part;

    if (!next_part_of(thread->tid, &thread->call, &part))
        return false;
    thread->part_length = part.result;
    return make_call(thread, &part);
}

/* Its time limit begins anew, so signals that keep coming would keep the call from ever timing out. */
static bool go_on(struct woken_thread *thread, bool is_same_wait)
{
    struct time_limit limit = { NO_TIME_LIMIT };

    if (is_same_wait)
        limit = time_limit_of(thread->tid, &thread->call);
    else
        thread->first_woken = now_ms();
    if (limit.milliseconds >= 0 && now_ms() - thread->first_woken >= limit.milliseconds) {
        tracee_return(thread->tid, &thread->saved, -1, limit.result);
        return false;
    }
    if (thread->call.result > 0)
        return move_next_part(thread);
    thread->part_length = 0;
    return make_call(thread, &thread->call);
}

static bool is_same_call(const struct raw_call *a, const struct raw_call *b)
{
    return a->nr == b->nr && a->result == b->result && memcmp(a->args, b->args, sizeof(a->args)) == 0;
}

/* A write raises SIGPIPE itself. And being stopped and continued ends a wait without a tracer too. */
static bool is_needless_wake(pid_t tid, const struct raw_call *call, int signal)
{
    if (signal == SIGPIPE || (signal == SIGCONT && call->result == -EINTR))
        return false;
    return process_ignores(tid, signal);
}

static bool find_woken_call(const struct woken_thread *thread, pid_t tid, struct raw_call *ret)
{
    if (tracee_loses_first_argument && !thread)
        return false;
    if (tracee_ended_call(tid, ret) < 0 || !may_have_been_woken(ret))
        return false;
    if (!tracee_loses_first_argument)
        return true;
    ret->args[0] = thread->begun.args[0];
    return ret->nr == thread->begun.nr;
}

static bool take_signal(struct restarts *restarts, pid_t tid, int signal)
{
    struct woken_thread *thread = find(restarts, tid);
    struct raw_call call;
    bool is_same_wait;

    if (!find_woken_call(thread, tid, &call) || !(thread = remember(restarts, tid)))
        return false;
    is_same_wait = thread->phase == PHASE_WOKEN_AGAIN && is_same_call(&call, &thread->call) &&
                   now_ms() - thread->last_woken < SAME_WAIT_MS;
    thread->phase = PHASE_NONE;
    if (!is_needless_wake(tid, &call, signal))
        return false;
    if (ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &(struct iovec){ &thread->saved, sizeof(thread->saved) }) < 0)
        return false;
    thread->call = call;
    return go_on(thread, is_same_wait);
}

/* Anything but another needless signal ends the program's call, as it would have without a tracer. */
static bool take_stop_before_call(struct woken_thread *thread, int event, int signal)
{
    if (signal == CALL_STOP) {
        thread->phase = PHASE_IN_CALL;
        return resume(thread->tid);
    }
    if (!event && is_needless_wake(thread->tid, &thread->call, signal))
        return resume(thread->tid);
    thread->phase = PHASE_NONE;
    tracee_return(thread->tid, &thread->saved, -1, thread->call.result);
    return false;
}

/* The program's next call would have had this error. Kept from it, a broken stream would seem to have ended well. */
static bool is_told_only_once(long result)
{
    return result == -ECONNRESET || result == -ETIMEDOUT || result == -ECONNABORTED || result == -EHOSTUNREACH ||
           result == -ENETUNREACH;
}

/* A wait has the program's own registers. So the back end can take it over, should the filter trap it. */
static bool take_stop_in_call(struct woken_thread *thread)
{
    struct __ptrace_syscall_info info = { 0 };

    thread->phase = PHASE_NONE;
    ptrace(PTRACE_GET_SYSCALL_INFO, thread->tid, sizeof(info), &info);
    if (info.op != PTRACE_SYSCALL_INFO_EXIT)
        return false;
    if (info.exit.rval == -EINTR) {
        thread->phase = PHASE_WOKEN_AGAIN;
        thread->last_woken = now_ms();
    }
    if (!thread->part_length)
        return false;
    if (info.exit.rval > 0)
        thread->call.result += info.exit.rval;
    else if (is_told_only_once(info.exit.rval))
        thread->call.result = info.exit.rval;
    if (info.exit.rval == thread->part_length && move_next_part(thread))
        return true;
    tracee_return(thread->tid, &thread->saved, thread->call.nr, thread->call.result);
    return false;
}

static bool may_have_children(pid_t tid)
{
    auto_buf children = { 0 };
    char name[48];

    snprintf(name, sizeof(name), "task/%d/children", tid);
    return process_read(tid, name, &children) < 0 || children.length;
}

static void note_call_stop(struct woken_thread *thread)
{
    struct __ptrace_syscall_info info = { 0 };

    ptrace(PTRACE_GET_SYSCALL_INFO, thread->tid, sizeof(info), &info);
    if (info.op == PTRACE_SYSCALL_INFO_ENTRY) {
        thread->begun = (struct raw_call){ .nr = (int)info.entry.nr, .args = { info.entry.args[0] } };
    } else if ((thread->begun.nr == SYS_wait4 || thread->begun.nr == SYS_waitid) && !may_have_children(thread->tid)) {
        thread->needs_call_stops = false;
    }
}

static void note_child(struct restarts *restarts, pid_t tid)
{
    struct woken_thread *thread = NULL;

    if (process_ignores(tid, SIGCHLD))
        thread = remember(restarts, tid);
    if (thread)
        thread->needs_call_stops = true;
}

bool restart_needs_call_stops(const struct restarts *restarts, pid_t tid)
{
    const struct woken_thread *thread = find(restarts, tid);

    return thread && thread->needs_call_stops;
}

bool restart_take_status(struct restarts *restarts, pid_t tid, int status)
{
    struct woken_thread *thread = find(restarts, tid);
    int event = status >> 16, signal = WSTOPSIG(status);

    if (WIFEXITED(status) || WIFSIGNALED(status) || event == PTRACE_EVENT_EXEC) {
        restart_forget(restarts, tid);
        return false;
    }
    if (!WIFSTOPPED(status))
        return false;
    if (thread && thread->phase == PHASE_BEFORE_CALL)
        return take_stop_before_call(thread, event, signal);
    if (thread && thread->phase == PHASE_IN_CALL)
        return take_stop_in_call(thread);
    if (thread && thread->needs_call_stops && signal == CALL_STOP)
        note_call_stop(thread);
    if (restarts->can_have_call_stops && (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK_DONE))
        note_child(restarts, tid);
    return !event && signal != CALL_STOP && take_signal(restarts, tid, signal);
}
