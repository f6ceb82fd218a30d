/* What the tracer thread does at each stop of a thread that the notify back end traces. */
#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "base/os/linux/proc.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/attach_thread.h"
#include "tracer/linux/confine.h"

/* The flags may have been added to one, and the later arguments may be none. */
static bool is_same_call(const struct raw_call *a, const struct raw_call *b)
{
    return a->nr == b->nr && a->args[0] == b->args[0] && a->args[1] == b->args[1];
}

static void take_signal(struct attach *attach, struct attached_thread *thread, int signal)
{
    struct raw_call call;

    if (tracee_interrupted_call(thread->tid, &call) < 0)
        return;
    if (call.result != -ERESTARTSYS || !confine_traps(attach->broker, &notify_method, call.nr, call.args))
        return;
    /* The first signal that has a handler ends a true wait. What is interrupted after that is a new call. */
    if (thread->may_wait && is_same_call(&call, &thread->latest_call))
        thread->may_wait = !process_catches(thread->tid, signal);
    else
        tracee_begin_restart(thread->tid, signal, &call, &thread->restart);
}

static void start_injection(struct attached_thread *thread, uint64_t stack)
{
    struct iovec room = { &thread->saved, sizeof(thread->saved) };
    const struct replacement what = { .fd = thread->reply.value,
                                      .target = LOWEST_FREE,
                                      .close_on_exec = thread->reply.close_on_exec };

    if (ptrace(PTRACE_GETREGSET, thread->tid, NT_PRSTATUS, &room) < 0) {
        attach_drop_edit(thread);
        return;
    }
    thread->edit = EDIT_INJECTING;
    if (injection_start(&thread->injection, thread->tid, &thread->saved, stack, what))
        return;
    tracee_return(thread->tid, &thread->saved, -1, thread->injection.result);
    attach_drop_edit(thread);
}

/* A handler may run before the call is made again. Should it make a call of its own, the broker is asked anew. */
static void take_call_start(struct attached_thread *thread, const struct __ptrace_syscall_info *info)
{
    const struct raw_call *call = &thread->edited_call;
    unsigned position = thread->flags.position;

    if (thread->edit == EDIT_INJECTING)
        return;
    if ((int)info->entry.nr != call->nr || memcmp(info->entry.args, call->args, sizeof(call->args)) != 0) {
        attach_drop_edit(thread);
    } else if (thread->edit == EDIT_HAND_OVER) {
        start_injection(thread, info->stack_pointer);
    } else if (thread->edit == EDIT_ADD_FLAGS) {
        tracee_set_argument(thread->tid, position, call->args[position] | thread->flags.bits);
        thread->edit = EDIT_REMOVE_FLAGS;
    }
}

static void take_call_end(struct attached_thread *thread, long result)
{
    unsigned position = thread->flags.position;

    if (thread->edit == EDIT_REMOVE_FLAGS) {
        tracee_set_argument(thread->tid, position, thread->edited_call.args[position]);
        thread->may_wait &= result == -ERESTARTSYS;
        attach_drop_edit(thread);
    }
    /* An injected call that was interrupted on its way to the broker is made again. */
    if (thread->edit == EDIT_INJECTING && result != -ERESTARTSYS && result != -ERESTARTNOINTR &&
        !injection_step(&thread->injection, result)) {
        tracee_return(thread->tid, &thread->saved, -1, thread->injection.result);
        attach_drop_edit(thread);
    }
}

static void take_call_stop(struct attached_thread *thread)
{
    struct __ptrace_syscall_info info = { 0 };

    ptrace(PTRACE_GET_SYSCALL_INFO, thread->tid, sizeof(info), &info);
    if (info.op == PTRACE_SYSCALL_INFO_ENTRY)
        take_call_start(thread, &info);
    else if (info.op == PTRACE_SYSCALL_INFO_EXIT)
        take_call_end(thread, info.exit.rval);
}

/* An exec resets the handlers. The thread that made it now has the id of the first. */
static void take_exec(struct attach *attach, struct attached_thread *thread)
{
    unsigned long former = 0;

    ptrace(PTRACE_GETEVENTMSG, thread->tid, 0, &former);
    if ((pid_t)former != thread->tid)
        attach_forget(attach, (pid_t)former);
    attach_drop_edit(thread);
    *thread = (struct attached_thread){ .tid = thread->tid };
}

static void resume(struct attach *attach, struct attached_thread *thread, int signal)
{
    pid_t tid = thread->tid;
    bool is_in_edit = thread->edit == EDIT_REMOVE_FLAGS || thread->edit == EDIT_INJECTING;
    bool is_needed = thread->watches_signals || thread->edit != EDIT_NONE;

    if (thread->registers) {
        registers_of_tracee(tid, thread->registers);
        thread->registers = NULL;
        pthread_cond_broadcast(&attach->changed);
    }
    if (thread->restart.needs_step) {
        ptrace(PTRACE_SINGLESTEP, tid, 0, signal);
    } else if ((thread->wants_release && !is_in_edit) || !is_needed) {
        ptrace(PTRACE_DETACH, tid, 0, signal);
        attach_forget(attach, tid);
    } else if (thread->in_group_stop) {
        ptrace(PTRACE_LISTEN, tid, 0, 0);
    } else if (thread->edit != EDIT_NONE || restart_needs_call_stops(&attach->restarts, tid)) {
        ptrace(PTRACE_SYSCALL, tid, 0, signal);
    } else {
        ptrace(PTRACE_CONT, tid, 0, signal);
    }
}

/* Returns whether the process has stopped, as its parent would see it. */
static bool take_stop(struct attach *attach, struct attached_thread *thread, int status)
{
    int event = status >> 16, signal = WSTOPSIG(status), delivered = 0;
    bool in_group_stop = event == PTRACE_EVENT_STOP && signal != SIGTRAP;

    thread->in_group_stop = in_group_stop;
    if (event == PTRACE_EVENT_EXEC) {
        take_exec(attach, thread);
    } else if (signal == CALL_STOP) {
        take_call_stop(thread);
    } else if (!event && signal == SIGTRAP && thread->restart.needs_step) {
        tracee_end_restart(thread->tid, &thread->restart);
    } else if (!event) {
        take_signal(attach, thread, signal);
        delivered = signal;
    }
    resume(attach, thread, delivered);
    return in_group_stop;
}

static bool is_being_rewritten(const struct attached_thread *thread)
{
    return thread->restart.needs_step || thread->edit == EDIT_INJECTING;
}

static bool observe(struct attach *attach, pid_t tid, int *status)
{
    struct attached_thread *thread = attach_find(attach, tid);
    int signal = WSTOPSIG(*status);

    if (thread && (WIFEXITED(*status) || WIFSIGNALED(*status)))
        attach_forget(attach, tid);
    if (!WIFSTOPPED(*status) || (!thread && !(*status >> 16)))
        return true;
    if (thread && !is_being_rewritten(thread) && restart_take_status(&attach->restarts, tid, *status))
        return false;
    /* The first stop of a new thread or process, which has the handlers of the one that started it. */
    if (!thread) {
        thread = attach_remember(attach, tid);
        if (!thread) {
            ptrace(PTRACE_DETACH, tid, 0, 0);
            return false;
        }
        thread->watches_signals = true;
    }
    if (!take_stop(attach, thread, *status))
        return false;
    *status = W_STOPCODE(signal);
    return true;
}

bool attach_observe(struct attach *attach, pid_t tid, int *status)
{
    bool is_plain;

    pthread_mutex_lock(&attach->lock);
    is_plain = observe(attach, tid, status);
    pthread_mutex_unlock(&attach->lock);
    return is_plain;
}
