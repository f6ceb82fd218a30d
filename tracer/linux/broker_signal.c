/* Tells the back end of each handler that would make a trapped call fail with EINTR, and of each debugger. */
#include <signal.h>
#include <sys/ptrace.h>

#include "base/os/linux/proc.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/trap.h"

/*
 * Test libraries report SIGTERM with the handler that they have for crashes. Some of them, such as doctest,
 * take any tracer for a debugger and break into it at each failed check.
 */
static bool reports_crashes(const struct trap *trap, int signal)
{
    return signal == SIGTERM && process_catches(trap->caller.tid, SIGILL);
}

int serve_set_handler(struct trap *trap)
{
    const struct call *call = trap->caller.call;
    int signal = (int)call->args[0];
    struct kernel_sigaction action;

    if (caller_read(&trap->caller, call->args[1], &action, sizeof(action)) < 0)
        return trap_continue(trap);
    if (action.handler == (uintptr_t)SIG_DFL || action.handler == (uintptr_t)SIG_IGN || (action.flags & SA_RESTART))
        return trap_continue(trap);
    if (!reports_crashes(trap, signal))
        call->ops->watch_signals(call);
    return trap_continue(trap);
}

/* The floor keeps a debugger to the run's own processes. */
int serve_attach(struct trap *trap)
{
    const struct call *call = trap->caller.call;
    pid_t traced;
    int r;

    if ((uint32_t)call->args[0] == PTRACE_TRACEME)
        traced = call->tid;
    else
        traced = (pid_t)call->args[1];
    if (!trap->broker->landlock)
        return trap_refuse_call(trap, trap->arguments.row->name, trap->arguments.row->why, -EPERM);
    r = call->ops->release(call, traced);
    if (r < 0)
        return r;
    return trap_continue(trap);
}
