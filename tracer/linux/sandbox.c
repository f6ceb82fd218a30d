#include "tracer/linux/sandbox.h"

#include <linux/sched.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/debug.h"
#include "base/status.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/confine.h"

/* How long the supervisor waits for the child's word before it looks whether the child is still there. */
#define TIMEOUT_MS 100

static struct confinement await_child(pid_t child, int channel)
{
    struct confinement confinement = { NULL, -ECHILD, "the command's process ended during set-up" };
    siginfo_t info = { 0 };

    /* The table of descriptors is shared, so the child's death closes nothing. */
    while (poll(&(struct pollfd){ channel, POLLIN }, 1, TIMEOUT_MS) <= 0)
        if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid)
            return confinement;
    if (read(channel, &confinement, sizeof(confinement)) != sizeof(confinement))
        confinement.result = -EIO;
    return confinement;
}

/*
 * Until a call is received, a signal can fail it with EINTR. On a busy machine a thread with a short time slice gets
 * its turn sooner, though no more turns. New threads inherit it. Before Linux 6.12 the request has no effect.
 */
static void ask_for_prompt_turns(void)
{
    struct scheduling wanted = { .size = sizeof(wanted),
                                 .flags = SCHED_FLAG_KEEP_POLICY,
                                 .nice = getpriority(PRIO_PROCESS, 0),
                                 .runtime = SHORTEST_SLICE_NS };

    syscall(SYS_sched_setattr, 0, &wanted, 0);
}

static int explain_refused_ptrace(const struct broker *broker, const char *no_notify, struct error *error)
{
    const char *cause = "a debugger or a security module is in the way";

    if (!broker->may_trace)
        cause = "an outer seccomp filter refuses the ptrace call";
    else if (yama_scope() > 1)
        cause = "kernel.yama.ptrace_scope is above 1";
    if (no_notify)
        return fail(error, -EPERM,
                    "cannot start the notify back end, as %s, and cannot start the ptrace back end, as %s", no_notify,
                    cause);
    return fail(error, -EPERM, "cannot start the ptrace back end, as %s", cause);
}

/* NULL to take the best that can be had. */
static const struct trap_method *chosen_method(const struct launch *launch)
{
    static const struct trap_method *const methods[] = {
        [BACKEND_NOTIFY] = &notify_method, [BACKEND_PTRACE] = &ptrace_method
    };

    return methods[launch->setup->settings.backend];
}

static int start_serving(struct broker *broker, const struct trap_method *method, struct sandbox *sandbox, int channel,
                         struct error *error)
{
    struct confinement confinement;
    int r = broker_ready(broker);

    /* The command keeps the terminal and the process group. What is sent to those must not stop its broker. */
    setsid();
    ask_for_prompt_turns();
    if (r < 0)
        return fail_with_cause(error, r, "cannot drop the supervisor's capabilities");
    if (!method)
        method = &notify_method;
    if (method->prepare)
        r = method->prepare(broker, &sandbox->service);
    if (r < 0)
        return fail_with_cause(error, r, "cannot start the %s back end", method->name);

    confinement = await_child(sandbox->command, channel);
    if (confinement.result < 0)
        return fail_with_cause(error, confinement.result, "%s", confinement.step);
    method = confinement.method;
    broker->filters = confinement.filters;
    sandbox->name = method->name;
    log_debug("back end %s, Landlock ABI %d, command %d", method->name, broker->landlock, sandbox->command);
    r = method->start(broker, sandbox->command, confinement.result, &sandbox->service);
    if (r == -EPERM && method == &ptrace_method)
        return explain_refused_ptrace(broker, confinement.no_notify, error);
    if (r == 0 && method == &ptrace_method)
        r = or_errno(send(channel, "", 1, MSG_NOSIGNAL));
    if (r < 0)
        return fail_with_cause(error, r, "cannot start the %s back end", method->name);
    return 0;
}

/* In the child, once it is traced. An outer listener shows only when the calls are served. */
static void require_all_calls(const struct broker *broker, const struct launch *launch)
{
    const char *outranked = find_outranked_call(broker);

    if (!outranked)
        return;
    error_set(&launch->report->failure,
              "another supervisor takes this process's %s calls, so the policy cannot be enforced", outranked);
    _exit(STATUS_FAILURE);
}

_Noreturn static void become_command(const struct broker *broker, const struct launch *launch, int channel)
{
    struct confinement confinement = confine_process(broker, chosen_method(launch));
    char go;

    if (write(channel, &confinement, sizeof(confinement)) != sizeof(confinement) || confinement.result < 0)
        _exit(EXIT_FAILURE);
    if (confinement.method == &ptrace_method) {
        if (read(channel, &go, 1) != 1)
            _exit(EXIT_FAILURE);
        if (confinement.stacked)
            require_all_calls(broker, launch);
    }
    if (!launch->trials)
        launch_exec(launch, launch->program, launch->argv);
    launch->prepare(launch->context);
    _exit(trials_attempt(launch->trials->folder, launch->trials->depth) < 0 ? STATUS_FAILURE : 0);
}

int sandbox_start(const struct launch *launch, struct sandbox *sandbox, struct error *error)
{
    /* A process starts one sandbox at most, and its threads use the broker until it exits. */
    static struct broker broker;
    int channel[2], r;

    invariant(!broker.policy);
    r = broker_init(&broker, &launch->setup->policy, launch->handlers, error);
    if (r < 0)
        return r;
    broker.stays_in_cgroup = launch->stays_in_cgroup;
    /* The channel stays open, as the child may still be reading from it. */
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) < 0)
        return fail_with_cause(error, last_error(), "cannot make a socket pair");
    /* With the descriptors shared, the listener is the supervisor's the moment it exists. */
    sandbox->command = (pid_t)syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
    if (sandbox->command == 0)
        become_command(&broker, launch, channel[1]);
    if (sandbox->command < 0)
        return fail_with_cause(error, last_error(), "cannot fork");
    r = start_serving(&broker, chosen_method(launch), sandbox, channel[0], error);
    if (r < 0) {
        kill(sandbox->command, SIGKILL);
        waitpid(sandbox->command, NULL, 0);
    }
    return r;
}
