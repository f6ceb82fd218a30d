#include "supervisor/run/macos/attend.h"

#include <poll.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/os/signals.h"
#include "base/os/tree.h"
#include "base/os/process.h"
#include "base/status.h"

#define GRACE_SECONDS 1
#define GRACE_POLL_MS 10

static const struct {
    int signal;
    bool from_terminal; /* which sends it to the whole foreground group, the command included */
} relayed[] = { { SIGINT, true }, { SIGQUIT, true }, { SIGTSTP, true }, { SIGTERM },
                { SIGHUP },       { SIGUSR1 },       { SIGUSR2 } };

static bool shares_foreground(pid_t command)
{
    struct process_stat stat;

    return process_stat(command, &stat) == 0 && stat.terminal && stat.foreground == stat.group;
}

static void wake(int signal)
{
    (void)signal;
}

/* Returns once a signal has come, or the deadline. */
static void relay_one(pid_t command, int64_t deadline)
{
    int left = ms_until(deadline) + 1, signal = 0;
    sigset_t set = signal_set(SIGCHLD);

    sigaddset(&set, SIGALRM);
    for (size_t i = 0; i < COUNT(relayed); i++)
        sigaddset(&set, relayed[i].signal);
    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { left / 1000, left % 1000 * 1000 } }, NULL);
    sigwait(&set, &signal);
    setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
    for (size_t i = 0; i < COUNT(relayed); i++)
        if (signal == relayed[i].signal && !(relayed[i].from_terminal && shares_foreground(command)))
            kill(command, signal);
}

/* With no subreaper, the tree is those that still descend from the command. */
static void end_tree(struct process_tree *tree)
{
    tree_signal(tree, SIGTERM);
    tree_await_end(tree, GRACE_SECONDS);
    tree_kill(tree);
}

static int await_end(struct run *run, pid_t command)
{
    auto_process_tree tree = { 0 };
    int64_t deadline = deadline_in(run->setup->settings.timeout);

    while (ms_until(deadline) != 0) {
        int status;
        pid_t pid = waitpid(command, &status, WNOHANG | WUNTRACED);

        if (pid < 0)
            return last_error();
        if (pid == 0) {
            relay_one(command, deadline);
        } else if (!WIFSTOPPED(status)) {
            run_ended(run, status);
            return 0;
        } else if (WSTOPSIG(status) != SIGSTOP) {
            signal_take_default_action(SIGTSTP);
            kill(command, SIGCONT);
        }
    }
    tree_spare_children(&tree);
    for (size_t i = 0; i < tree.spared.count; i++)
        if (tree.spared.items[i] == command)
            tree.spared.items[i] = 0;
    end_tree(&tree);
    run->outcome = OUTCOME_TIMEOUT;
    run->status = STATUS_TIMEOUT;
    return 0;
}

int attend(struct run *run, pid_t command, struct error *error)
{
    /* macOS drops a signal that would be ignored, even while it is blocked. */
    struct sigaction handled = { .sa_handler = wake }, alarm_action;
    int r;

    sigaction(SIGCHLD, &handled, NULL);
    sigaction(SIGALRM, &handled, &alarm_action);
    r = await_end(run, command);
    sigaction(SIGALRM, &alarm_action, NULL);
    return r < 0 ? fail_with_cause(error, r, "cannot wait for the command") : 0;
}
