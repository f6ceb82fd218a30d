#include "tracer/linux/members.h"

#include <errno.h>
#include <unistd.h>

#include "base/os/linux/proc.h"

/* The command was forked before the supervisor took a session of its own, and a helper starts in that one. */
static bool descends_but_not_by_helper(pid_t pid)
{
    pid_t supervisor = getpid();
    struct process_stat stat;

    for (int i = 0; i < MAX_GENERATIONS && pid > 1 && process_stat(pid, &stat) == 0; i++) {
        if (stat.session == supervisor)
            return false;
        if (stat.parent == supervisor)
            return true;
        pid = stat.parent;
    }
    return false;
}

bool is_member_of_sandbox(pid_t pid)
{
    int own_filters;

    if (!descends_but_not_by_helper(pid))
        return false;
    /* A helper that is killed leaves its own supervisor to this one, and that has another session. */
    own_filters = process_filter_count(getpid());
    return own_filters == -ENODATA || (own_filters >= 0 && process_filter_count(pid) > own_filters);
}
