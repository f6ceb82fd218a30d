#include "supervisor/run/linux/relay.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/os/linux/proc.h"
#include "base/os/signals.h"

#define WITNESS_AFTER_SECONDS 0.01

int relay_open(struct relay *relay)
{
    sigset_t all;

    sigfillset(&all);
    *relay =
        (struct relay){ signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK), -1, 0, deadline_in(WITNESS_AFTER_SECONDS) };
    if (relay->signals < 0)
        return last_error();
    return 0;
}

void relay_close(struct relay *relay)
{
    close_fd(&relay->signals);
    close_fd(&relay->witness_link);
    if (relay->witness > 0 && kill(relay->witness, SIGKILL) == 0)
        waitpid(relay->witness, NULL, 0);
    relay->witness = 0;
}

/* It dies with the front, whose descriptors it holds. */
static void __attribute__((noreturn)) run_witness(int link)
{
    unsigned char signal;

    prctl(PR_SET_NAME, "signal-witness", 0, 0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    while (read(link, &signal, 1) == 1) {
        sigset_t set = signal_set(signal);
        unsigned char seen = sigtimedwait(&set, NULL, &(struct timespec){ 0 }) == signal;

        send(link, &seen, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

int relay_start_witness_if_due(struct relay *relay)
{
    int pair[2];

    if (ms_until(relay->witness_due) != 0)
        return ms_until(relay->witness_due);
    relay->witness_due = NO_DEADLINE;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return -1;
    relay->witness = fork();
    if (relay->witness == 0) {
        close(pair[0]);
        run_witness(pair[1]);
    }
    close(pair[1]);
    relay->witness_link = pair[0];
    /* Somebody may stop the witness, and the front must not wait for it then. */
    setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ 1, 0 }, sizeof(struct timeval));
    return -1;
}

static bool witnessed(struct relay *relay, unsigned char signal)
{
    unsigned char seen = 0;

    if (send(relay->witness_link, &signal, 1, MSG_NOSIGNAL) != 1 || read(relay->witness_link, &seen, 1) != 1)
        close_fd(&relay->witness_link);
    return seen;
}

static bool was_sent_to_group(struct relay *relay, const struct signalfd_siginfo *info, pid_t supervisor)
{
    if (relay->witness_link >= 0)
        return witnessed(relay, (unsigned char)info->ssi_signo);
    /* A terminal signals the whole group, but for a hang-up. */
    if (info->ssi_code == SI_KERNEL)
        return info->ssi_signo != SIGHUP;
    /* The command knows of no front to aim at. */
    return process_descends((pid_t)info->ssi_pid, supervisor);
}

int relay_take(struct relay *relay, pid_t supervisor, bool *ret_for_group)
{
    struct signalfd_siginfo info;
    pid_t sender;
    int signal;

    if (read(relay->signals, &info, sizeof(info)) != sizeof(info))
        return 0;
    signal = (int)info.ssi_signo;
    sender = (pid_t)info.ssi_pid;
    if (signal == SIGCHLD || sender == supervisor || sender == getpid())
        return 0;
    *ret_for_group = was_sent_to_group(relay, &info, supervisor);
    return signal;
}

static bool is_stopping(pid_t pid, int signal)
{
    struct process_stat stat;
    auto_buf status = { 0 };
    const char *pending;

    if (process_stat(pid, &stat) < 0 || stat.state != 'D')
        return process_stat(pid, &stat) == 0 && (stat.state == 'T' || stat.state == 't');
    process_read(pid, "status", &status);
    pending = strstr(buf_text(&status), "\nShdPnd:");
    return pending && (strtoull(pending + strlen("\nShdPnd:"), NULL, 16) >> (signal - 1) & 1);
}

void relay_stop(int signal, pid_t command)
{
    sigset_t set = signal_set(signal);

    /* Raised while blocked, so that a SIGCONT from now on takes it back. */
    if (signal != SIGSTOP)
        raise(signal);
    if (!is_stopping(command, signal)) {
        sigtimedwait(&set, NULL, &(struct timespec){ 0 });
    } else if (signal == SIGSTOP) {
        raise(signal);
    } else {
        sigprocmask(SIG_UNBLOCK, &set, NULL);
        sigprocmask(SIG_BLOCK, &set, NULL);
    }
}
