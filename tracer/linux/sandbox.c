#include "tracer/linux/sandbox.h"

#include <linux/sched.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "tracer/linux/confine.h"
#include "tracer/linux/kernel.h"

/* How long the supervisor waits for the child's word before it looks whether the child is still there. */
#define PATIENCE_MS 100
#define THREAD_STACK (512 * 1024)

int start_thread(void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;
    int r;

    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    r = -pthread_create(&thread, &attributes, function, argument);
    pthread_attr_destroy(&attributes);
    return r;
}

static struct confinement await_child(pid_t child, int channel)
{
    struct confinement confinement = { NULL, -ECHILD, "the command's process ended during set-up" };
    siginfo_t info = { 0 };

    /* The table of descriptors is shared, so the child's death closes nothing. */
    while (poll(&(struct pollfd){ channel, POLLIN }, 1, PATIENCE_MS) <= 0)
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

static int explain_refused_ptrace(const struct sandbox *sandbox, const char *no_notify, struct error *error)
{
    const char *cause = "a debugger or a security module is in the way";

    if (!sandbox->broker.may_trace)
        cause = "an outer seccomp filter refuses the ptrace call";
    else if (yama_scope() > 1)
        cause = "kernel.yama.ptrace_scope is above 1";
    if (no_notify)
        return fail(error, -EPERM,
                    "cannot start the notify back end, as %s, and cannot start the ptrace back end, as %s", no_notify,
                    cause);
    return fail(error, -EPERM, "cannot start the ptrace back end, as %s", cause);
}

static int serve(struct sandbox *sandbox, int channel, struct error *error)
{
    const struct backend *likely = sandbox->backend ? sandbox->backend : &notify_backend;
    struct confinement confinement;
    int r = broker_ready(&sandbox->broker);

    /* The command keeps the terminal and the process group. What is sent to those must not stop its broker. */
    setsid();
    ask_for_prompt_turns();
    if (r < 0)
        return fail_with_cause(error, r, "cannot drop the supervisor's capabilities");
    r = likely->prepare ? likely->prepare(&sandbox->broker, &sandbox->service) : 0;
    if (r < 0)
        return fail_with_cause(error, r, "cannot start the %s back end", likely->name);
    confinement = await_child(sandbox->command, channel);
    if (confinement.result < 0)
        return fail_with_cause(error, confinement.result, "%s", confinement.step);
    sandbox->backend = confinement.backend;
    r = sandbox->backend->start(&sandbox->broker, sandbox->command, confinement.result, &sandbox->service);
    if (r == -EPERM && sandbox->backend == &ptrace_backend)
        return explain_refused_ptrace(sandbox, confinement.no_notify, error);
    if (r == 0 && sandbox->backend == &ptrace_backend)
        r = or_errno(send(channel, "", 1, MSG_NOSIGNAL));
    return r < 0 ? fail_with_cause(error, r, "cannot start the %s back end", sandbox->backend->name) : 0;
}

/* In the child. False, with `failure` set, for what shows only once its calls are served. */
static bool get_ready(const struct sandbox *sandbox, int channel, struct error *failure)
{
    struct confinement confinement = confine(&sandbox->broker, sandbox->backend);
    const char *outranked;
    char go;

    if (write(channel, &confinement, sizeof(confinement)) != sizeof(confinement) || confinement.result < 0)
        _exit(EXIT_FAILURE);
    if (confinement.backend != &ptrace_backend)
        return true;
    if (read(channel, &go, 1) != 1)
        _exit(EXIT_FAILURE);
    outranked = confinement.stacked ? find_outranked_call(&sandbox->broker) : NULL;
    if (outranked)
        error_set(failure, "another supervisor takes this process's %s calls, so the policy cannot be enforced",
                  outranked);
    return !outranked;
}

int sandbox_start(struct sandbox *sandbox, const struct policy *policy, const struct hooks *hooks,
                  void (*enter)(void *argument, const struct error *failure), void *argument, struct error *error)
{
    int channel[2], r = broker_init(&sandbox->broker, policy, hooks, error);

    if (r < 0)
        return r;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) < 0)
        return fail_with_cause(error, last_error(), "cannot make a socket pair");
    /* With the descriptors shared, the listener is the supervisor's the moment it exists. */
    sandbox->command = (pid_t)syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
    if (sandbox->command == 0) {
        enter(argument, get_ready(sandbox, channel[1], error) ? NULL : error);
        _exit(EXIT_FAILURE);
    }
    /* The channel stays open, as the child may still be reading from it. */
    r = sandbox->command < 0 ? fail_with_cause(error, last_error(), "cannot fork") : serve(sandbox, channel[0], error);
    if (r < 0 && sandbox->command > 0) {
        kill(sandbox->command, SIGKILL);
        waitpid(sandbox->command, NULL, 0);
    }
    return r;
}
