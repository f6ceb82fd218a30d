#include "tracer/restart.h"

#include <signal.h>

#include "base/clock.h"
#include "tracer/kernel.h"
#include "tracer/memory.h"
#include "tracer/syscall_table.h"

#define MAX_REMEMBERED 4096
#define LONGEST_SECONDS (24 * 3600)
#define UNLIMITED (-1)

/* Each has its time limit in milliseconds, or in a struct timespec, or none. */
static const struct wait_row {
    int nr;
    uint8_t milliseconds, timespec;
} rows[] = {
#ifdef SYS_epoll_wait
    { SYS_epoll_wait, .milliseconds = ARG(3) },
#endif
    { SYS_epoll_pwait, .milliseconds = ARG(3) }, { SYS_epoll_pwait2, .timespec = ARG(3) },
    { SYS_rt_sigtimedwait, .timespec = ARG(2) }, { SYS_semop },
    { SYS_semtimedop, .timespec = ARG(3) },      { SYS_io_getevents, .timespec = ARG(4) },
};

static const struct wait_row *row_for(int nr)
{
    for (size_t i = 0; i < COUNT(rows); i++)
        if (rows[i].nr == nr)
            return &rows[i];
    return NULL;
}

/* In milliseconds; below zero for none. */
static int time_limit(pid_t tid, const struct wait_row *row, const struct raw_call *call)
{
    struct timespec limit;

    if (row->milliseconds)
        return (int)call->args[row->milliseconds - 1];
    if (!row->timespec || memory_read(tid, call->args[row->timespec - 1], &limit, sizeof(limit)) < 0)
        return UNLIMITED;
    if (limit.tv_sec > LONGEST_SECONDS)
        return UNLIMITED;
    return (int)(limit.tv_sec * 1000 + limit.tv_nsec / 1000000);
}

/* A restart begins the time limit anew, so signals that keep coming would keep the wait from ever timing out. */
static bool is_overdue(struct woken_waits *waits, pid_t tid, const struct raw_call *call, uint32_t limit)
{
    uint64_t key = hash_bytes((uint64_t)tid, call->args, 4 * sizeof(*call->args)), *times;
    uint32_t now = (uint32_t)now_ms(), first, latest;

    if (waits->restarts.count >= MAX_REMEMBERED)
        number_map_free(&waits->restarts);
    times = number_map_add(&waits->restarts, key);
    if (!times)
        return true;
    first = (uint32_t)(*times >> 32);
    latest = (uint32_t)*times;
    if (!*times || now - latest > limit)
        first = now;
    *times = (uint64_t)first << 32 | now;
    if (now - first <= limit)
        return false;
    number_map_remove(&waits->restarts, key);
    return true;
}

void restart_woken_wait(struct woken_waits *waits, pid_t tid, const struct raw_call *call, int signal)
{
    const struct wait_row *row = row_for(call->nr);
    int limit;

    /* Being stopped and continued ends these waits without a tracer too. */
    if (!row || signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU || signal == SIGCONT)
        return;
    limit = time_limit(tid, row, call);
    if (limit < 0 || !is_overdue(waits, tid, call, (uint32_t)limit))
        tracee_restart_unless_handled(tid);
}
