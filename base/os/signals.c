#include "base/os/signals.h"

#include <sys/resource.h>

#include "base/cleanup.h"

sigset_t signal_set(int signal)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, signal);
    return set;
}

bool signal_take_interrupt(void *ret_signal)
{
    static const int watched[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP };

    for (size_t i = 0; i < COUNT(watched); i++) {
        sigset_t set = signal_set(watched[i]);
        struct sigaction action;

        /* Even an ignored signal is kept while it is blocked. */
        if (sigtimedwait(&set, NULL, &(struct timespec){ 0 }) > 0 && sigaction(watched[i], NULL, &action) == 0 &&
            action.sa_handler != SIG_IGN) {
            *(int *)ret_signal = watched[i];
            return true;
        }
    }
    return false;
}

void signal_take_default_action(int number)
{
    sigset_t set = signal_set(number);

    if (number != SIGTSTP)
        setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

void signals_block_all(struct inherited_signals *ret)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &ret->mask);
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &ret->child_action);
}

void signals_restore(const struct inherited_signals *inherited)
{
    if (inherited->child_action.sa_handler != SIG_DFL)
        sigaction(SIGCHLD, &inherited->child_action, NULL);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
}
