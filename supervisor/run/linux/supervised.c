#include "supervisor/run/linux/supervised.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/debug.h"
#include "base/os/tree.h"
#include "base/status.h"
#include "store/undo/seal.h"
#include "supervisor/isolate/keeper.h"
#include "supervisor/isolate/namespaces.h"
#include "supervisor/run/linux/link.h"
#include "supervisor/run/linux/relay.h"
#include "supervisor/run/linux/supervise.h"

#define VFORK_TIMEOUT_MS 200
#define PARTING_TIMEOUT_MS 200

static bool supervisor_has_died(pid_t supervisor)
{
    siginfo_t info = { 0 };

    waitid(P_PID, (id_t)supervisor, &info, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
    /* Stopped, it would keep no deadline. */
    if (info.si_pid && info.si_code == CLD_STOPPED)
        kill(supervisor, SIGCONT);
    return info.si_pid && info.si_code != CLD_STOPPED;
}

/* The shell takes the terminal as it finds it, so a prompt gets a moment to withdraw. */
static void stop_along(const struct run *run, int signal)
{
    for (int i = 0; i < 50 && run->shared->asking.terminal.holding; i++)
        poll(NULL, 0, 5);
    relay_stop(signal, command_on_host(run));
}

/* False if the supervisor died without sending it. */
static bool await_last_message(const struct run *run, struct relay *relay, int link, pid_t supervisor,
                               struct message *message)
{
    for (bool stop_due = false;;) {
        struct pollfd events[] = { { relay->signals, POLLIN }, { link, POLLIN } };
        int wait = relay_start_witness_if_due(relay), signal;
        bool for_group = false;

        /* A parent in vfork() cannot stop while its child, paused by a question, has. */
        if (poll(events, COUNT(events), stop_due ? VFORK_TIMEOUT_MS : wait) == 0 && stop_due) {
            stop_due = false;
            stop_along(run, SIGTSTP);
        }
        if (events[0].revents)
            signal = relay_take(relay, supervisor, &for_group);
        else
            signal = 0;
        if (signal)
            send_message(link, (struct message){ MESSAGE_SIGNAL, signal, for_group });
        stop_due = signal == SIGTSTP || (stop_due && signal != SIGCONT);
        /* Until its exec the command shares the supervisor's end of the link, so that may stay open. */
        if (events[0].revents && supervisor_has_died(supervisor))
            shutdown(link, SHUT_RD);
        if (!events[1].revents)
            continue;
        if (!receive_message(link, message))
            return false;
        if (message->kind != MESSAGE_STOPPED)
            return true;
        stop_due = false;
        stop_along(run, message->value);
    }
}

static int fail_to_set_up(const struct run *run, struct error *error)
{
    return fail(error, -EIO, "cannot set up the sandbox, so nothing was run: %.900s",
                run->shared->attempt.launch.failure.text);
}

static bool has_failed_to_set_up(const struct run *run)
{
    return *run->shared->attempt.launch.failure.text;
}

/* Returns the supervisor's process id, and the front's end of the link to it. */
static pid_t start_supervisor(const struct attempt *attempt, const struct cgroup *cgroup, int *ret_link,
                              struct error *error)
{
    auto_close int link = -1, far_end = -1;
    struct front_pipe front_pipe;
    pid_t supervisor;
    int pair[2];

    if (prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
        return fail_with_cause(error, last_error(), "cannot start the supervisor");
    link = pair[0];
    far_end = pair[1];
    supervisor = fork_supervisor(attempt->run, &front_pipe);
    if (supervisor < 0 && has_failed_to_set_up(attempt->run))
        return fail_to_set_up(attempt->run, error);
    if (supervisor < 0)
        return fail_with_cause(error, last_error(), "cannot start the supervisor");
    if (supervisor == 0) {
        close(link);
        supervise(attempt, far_end, &front_pipe, cgroup);
    }
    *ret_link = take_fd(&link);
    return supervisor;
}

static int stand_in(const struct run *run, int link, pid_t supervisor, struct message *last, struct error *error)
{
    CLEANUP(relay_close) struct relay relay;
    int r = relay_open(&relay);

    if (r < 0)
        return fail_with_cause(error, r, "cannot watch for signals");
    if (!await_last_message(run, &relay, link, supervisor, last))
        return fail(error, -EIO, "the supervisor was killed, so the command was ended too");
    return 0;
}

static int run_supervisor(const struct attempt *attempt, const struct cgroup *cgroup, struct attempt_result *result,
                          struct error *error)
{
    const struct run *run = attempt->run;
    auto_process_tree tree = { 0 };
    auto_close int link = -1;
    struct message last;
    pid_t supervisor;
    int r;

    tree_spare_children(&tree);
    supervisor = start_supervisor(attempt, cgroup, &link, error);
    if (supervisor < 0)
        return supervisor;
    r = stand_in(run, link, supervisor, &last, error);
    if (r < 0) {
        tree_kill(&tree);
        if (run->isolation->keeper)
            keeper_kill_orphans(run->isolation->keeper);
        terminal_restore(&run->asker->terminal);
        return r;
    }
    result->has_background_jobs = last.flag;
    if (result->has_background_jobs) {
        /* A SIGCONT comes before the link is closed. Any later, it could cancel a debugger's or a leak checker's stop.
         */
        poll(&(struct pollfd){ .fd = link, .events = POLLIN }, 1, PARTING_TIMEOUT_MS);
    } else {
        /* Where nothing reaps orphans, as in many containers, each run would leave a zombie. */
        waitpid(supervisor, NULL, 0);
    }
    if (last.kind == MESSAGE_FAILED || has_failed_to_set_up(run))
        return fail_to_set_up(run, error);
    if (last.kind == MESSAGE_ENDED)
        result->command = result_of_wait(last.value);
    else if (last.kind == MESSAGE_LIMIT)
        result->command =
            (struct run_result){ .outcome = OUTCOME_LIMIT, .status = STATUS_LIMIT, .limit = (enum limit)last.value };
    else
        result->command = RESULT_TIMED_OUT;
    return 0;
}

/* Without one, the supervisor's samples keep the limits alone. */
static void try_cgroup(const struct settings *settings, struct cgroup *cgroup)
{
    const struct limits limits = limits_of(settings);
    struct cgroup_parent parent;
    struct error why;

    if (cgroup_parent_find(&parent, &why) < 0 || cgroup_make(&parent, &limits, cgroup, &why) < 0)
        log_debug("limits: by sampling, as %s", why.text);
    else
        log_debug("limits: by the cgroup %s/%s", parent.path, cgroup->name);
}

/* Whoever sees the run's last supervisor go seals the journal. */
int run_supervised(const struct attempt *attempt, struct attempt_result *result, struct error *error)
{
    struct journal_shared *journal = &attempt->run->shared->journal;
    const struct settings *settings = &attempt->run->setup->settings;
    auto_cgroup cgroup = NO_CGROUP;
    int r;

    if (settings_have_limits(settings))
        try_cgroup(settings, &cgroup);
    journal->supervisors++;
    r = run_supervisor(attempt, &cgroup, result, error);
    if (!result->has_background_jobs) {
        cgroup_remove(&cgroup);
        journal->supervisors--;
        journal_seal(attempt->run->record->folder, journal);
    }
    return r;
}
