/* The front's process, which the caller waits for: it forks the supervisor and stands in for the command. */
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "supervisor/isolate/namespaces.h"
#include "supervisor/run/linux/link.h"
#include "supervisor/run/linux/relay.h"
#include "supervisor/run/linux/supervise.h"
#include "base/os/tree.h"
#include "store/undo/seal.h"
#include "base/status.h"

#define VFORK_PATIENCE_MS 200
#define PARTING_PATIENCE_MS 200

/* Returns whether the supervisor has died. */
static bool look_after(pid_t supervisor)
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
    for (int i = 0; i < 50 && run->board->asking.terminal.holding; i++)
        poll(NULL, 0, 5);
    relay_stop(signal, command_on_host(run));
}

/* Returns the supervisor's last word, or false if it died without one. */
static bool attend(const struct run *run, struct relay *relay, int link, pid_t supervisor, struct message *message)
{
    for (bool stop_due = false;;) {
        struct pollfd events[] = { { relay->signals, POLLIN }, { link, POLLIN } };
        int wait = relay_tend(relay), signal;
        bool for_group = false;

        /* A parent in vfork() cannot stop while its child, paused by a question, has. */
        if (poll(events, COUNT(events), stop_due ? VFORK_PATIENCE_MS : wait) == 0 && stop_due) {
            stop_due = false;
            stop_along(run, SIGTSTP);
        }
        signal = events[0].revents ? relay_take(relay, supervisor, &for_group) : 0;
        if (signal)
            send_message(link, (struct message){ MESSAGE_SIGNAL, signal, for_group });
        stop_due = signal == SIGTSTP || (stop_due && signal != SIGCONT);
        /* Until its exec the command shares the supervisor's end of the link, so that may stay open. */
        if (events[0].revents && look_after(supervisor))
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

static int conclude(struct run *run, const struct message *message, struct error *error)
{
    if (message->kind == MESSAGE_FAILED || *run->board->failure.text)
        return fail(error, -EIO, "cannot set up the sandbox, so nothing was run: %.900s", run->board->failure.text);
    if (message->kind == MESSAGE_ENDED) {
        run_ended(run, message->value);
        return 0;
    }
    run->outcome = OUTCOME_TIMEOUT;
    run->status = STATUS_TIMEOUT;
    return 0;
}

/* `ret_lingers` says that background jobs keep the supervisor. */
static int run_supervisor(struct run *run, bool *ret_lingers, struct error *error)
{
    auto_close int link = -1, far_end = -1;
    auto_process_tree tree = { 0 };
    struct message message;
    struct relay relay;
    pid_t supervisor;
    int pair[2], r;
    bool spoke;

    tree_spare_children(&tree);
    if (prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
        return fail_with_cause(error, last_error(), "cannot start the supervisor");
    link = pair[0];
    far_end = pair[1];
    supervisor = fork_supervisor(run);
    if (supervisor < 0 && *run->board->failure.text)
        return conclude(run, &(struct message){ MESSAGE_FAILED }, error);
    if (supervisor < 0)
        return fail_with_cause(error, last_error(), "cannot start the supervisor");
    if (supervisor == 0) {
        close(link);
        supervise(run, far_end);
    }
    close_fd(&far_end);
    r = relay_open(&relay);
    spoke = r == 0 && attend(run, &relay, link, supervisor, &message);
    relay_close(&relay);
    if (!spoke) {
        tree_kill(&tree);
        terminal_restore(
            &(struct terminal){ run->asker.setup ? run->asker.terminal.in : -1, -1, &run->board->asking.terminal });
        return r < 0 ? fail_with_cause(error, r, "cannot watch for signals")
                     : fail(error, -EIO, "the supervisor was killed, so the command was ended too");
    }
    *ret_lingers = message.flag;
    /* Where nothing reaps orphans, as in many containers, each run would leave a zombie. */
    if (!message.flag)
        waitpid(supervisor, NULL, 0);
    /* A SIGCONT comes before the link is closed. Any later, it could cancel a debugger's or a leak checker's stop. */
    else
        poll(&(struct pollfd){ .fd = link, .events = POLLIN }, 1, PARTING_PATIENCE_MS);
    return conclude(run, &message, error);
}

/* Whoever sees the run's last supervisor go seals the journal. */
int run_command(struct run *run, struct error *error)
{
    struct journal_shared *journal = &run->board->journal;
    bool lingers = false;
    int r;

    journal->supervisors++;
    r = run_supervisor(run, &lingers, error);
    run->lingers |= lingers;
    if (!lingers) {
        journal->supervisors--;
        journal_seal(run->folder, journal);
    }
    return r;
}
