#include "supervisor/limits/usage.h"

#include <linux/kcmp.h>
#include <sys/syscall.h>

#include "base/os/linux/proc.h"

#define KIBIBYTE 1024

/* What a process's `status` says. All is zero for one that has gone. */
struct footprint {
    pid_t thread; /* one through which its memory shows; 0 for a zombie */
    pid_t parent;
    uint64_t threads;
    uint64_t anonymous, shared; /* the first with what is swapped out */
};

static uint64_t field(const struct buf *text, const char *label)
{
    const char *found = strstr(buf_text(text), label);

    if (!found)
        return 0;
    return strtoull(found + strlen(label), NULL, 10);
}

static int read_status(pid_t pid, struct buf *status)
{
    int r;

    buf_cut(status, 0);
    r = process_read(pid, "status", status);
    if (r == -ENOENT || r == -ESRCH)
        return 0;
    return r;
}

static bool shows_memory(const struct buf *status)
{
    return strstr(buf_text(status), "\nRssAnon:");
}

static int read_footprint(pid_t pid, struct footprint *ret)
{
    struct footprint footprint = { .thread = pid };
    auto_buf status = { 0 };
    int r = read_status(pid, &status);

    if (r < 0)
        return r;
    footprint.parent = (pid_t)field(&status, "\nPPid:");
    footprint.threads = field(&status, "\nThreads:");
    /* The first thread can end ahead of the others. */
    if (!shows_memory(&status) && footprint.threads > 1) {
        footprint.thread = process_living_thread(pid);
        r = read_status(footprint.thread, &status);
    }
    if (r < 0)
        return r;
    if (!shows_memory(&status))
        footprint.thread = 0;
    footprint.anonymous = (field(&status, "\nRssAnon:") + field(&status, "\nVmSwap:")) * KIBIBYTE;
    footprint.shared = field(&status, "\nRssShmem:") * KIBIBYTE;
    *ret = footprint;
    return 0;
}

int usage_estimate(const struct pids *pids, struct usage *ret)
{
    struct usage usage = { 0 };

    for (size_t i = 0; i < pids->count; i++) {
        struct footprint footprint;
        int r = read_footprint(pids->items[i], &footprint);

        if (r < 0)
            return r;
        usage.processes += footprint.thread != 0;
        usage.threads += footprint.threads;
        usage.most_bytes += footprint.anonymous + footprint.shared;
        usage.least_bytes = LARGER(usage.least_bytes, footprint.anonymous);
    }
    *ret = usage;
    return 0;
}

/* As between vfork() and exec. Both then show all of it as their own. */
static bool share_memory(pid_t child, pid_t parent)
{
    long order = syscall(SYS_kcmp, child, parent, KCMP_VM, 0, 0);
    auto_buf childs = { 0 }, parents = { 0 };

    if (order >= 0)
        return order == 0;
    /* Containers refuse that call. A fork starts without its parent's pages of files, so its figures differ. */
    return process_read(child, "statm", &childs) == 0 && process_read(parent, "statm", &parents) == 0 &&
           buf_equal(&childs, &parents);
}

/* Its share of the pages that it has. Where that cannot be read, as of a set-uid program, all of them. */
static int measure_share(const struct pids *pids, pid_t pid, uint64_t *ret)
{
    struct footprint footprint;
    auto_buf rollup = { 0 };
    int r = read_footprint(pid, &footprint);

    if (r < 0)
        return r;
    if (!footprint.thread || (pids_contain(pids, footprint.parent) && share_memory(pid, footprint.parent)))
        *ret = 0;
    else if (process_read(footprint.thread, "smaps_rollup", &rollup) < 0 || !strstr(buf_text(&rollup), "\nPss_Anon:"))
        *ret = footprint.anonymous + footprint.shared;
    else
        *ret =
            (field(&rollup, "\nPss_Anon:") + field(&rollup, "\nPss_Shmem:") + field(&rollup, "\nSwapPss:")) * KIBIBYTE;
    return 0;
}

int usage_measure_memory(const struct pids *pids, uint64_t *ret)
{
    auto_free uint64_t *shares = calloc(pids->count + 1, sizeof(*shares));
    uint64_t total = 0;

    if (!shares)
        return -ENOMEM;
    for (size_t i = 0; i < pids->count; i++) {
        int r = measure_share(pids, pids->items[i], &shares[i]);

        if (r < 0)
            return r;
    }
    /* One that has ended or exec'd meanwhile has left its share to those that were measured after it. */
    for (size_t i = 0; i < pids->count; i++) {
        struct footprint now;
        int r = read_footprint(pids->items[i], &now);

        if (r < 0)
            return r;
        total += SMALLER(shares[i], now.anonymous + now.shared);
    }
    *ret = total;
    return 0;
}
