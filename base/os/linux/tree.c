#include "base/os/tree.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/os/process.h"

static bool contains(const struct pids *pids, pid_t pid)
{
    for (size_t i = 0; pids && i < pids->count; i++)
        if (pids->items[i] == pid)
            return true;
    return false;
}

static bool has_children(void)
{
    siginfo_t info;

    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/*
 * One pass over /proc, in which `signal` goes to each descendant as it is found. `children` gets the direct ones that
 * took it. A child that is listed before its parent is missed, and is this process's own by the next pass.
 */
static void sweep(int signal, const struct pids *spared, struct pids *found, struct pids *children)
{
    auto_strv names = { 0 };
    pid_t self = getpid();

    list_folder_at(AT_FDCWD, "/proc", &names);
    for (size_t i = 0; i < names.count; i++) {
        pid_t pid = (pid_t)strtol(names.items[i], NULL, 10);
        struct process_stat stat;

        if (pid <= 0 || contains(spared, pid) || process_stat(pid, &stat) < 0)
            continue;
        if (stat.parent != self && !contains(found, stat.parent))
            continue;
        pids_add(found, pid);
        if (kill(pid, signal) == 0 && stat.parent == self && children)
            pids_add(children, pid);
    }
}

static void signal_all(int signal, const struct pids *spared, struct pids *children)
{
    struct pids found = { 0 };

    sweep(signal, spared, &found, children);
    free(found.items);
}

void tree_descendants(struct pids *found)
{
    sweep(0, found, found, NULL);
}

void tree_children(struct pids *ret)
{
    *ret = (struct pids){ 0 };
    if (has_children())
        signal_all(0, NULL, ret);
}

void tree_terminate(void)
{
    signal_all(SIGTERM, NULL, NULL);
}

void tree_kill(const struct pids *spared)
{
    for (int empty_passes = 0; has_children() && empty_passes < (spared && spared->count ? 2 : 100);) {
        struct pids children = { 0 };

        signal_all(SIGKILL, spared, &children);
        for (size_t i = 0; spared && i < children.count; i++)
            waitpid(children.items[i], NULL, __WALL);
        /* A traced process can be reaped only after its threads, so the supervisor takes them as they come. */
        for (int flags = 0; !spared && children.count && waitpid(-1, NULL, __WALL | flags) > 0;)
            flags = WNOHANG;
        empty_passes = children.count ? 0 : empty_passes + 1;
        free(children.items);
    }
}
