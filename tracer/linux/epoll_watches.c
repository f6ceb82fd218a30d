#include "tracer/linux/epoll_watches.h"

#include <sched.h>
#include <sys/epoll.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/os/linux/proc.h"
#include "base/text.h"

struct watch {
    int set;
    struct replacement replacement;
    struct epoll_event event;
};

/* A set knows a file by its number too, which in the supervisor may be taken. So this has descriptors of its own. */
static int add_in_own_task(void *argument)
{
    struct watch *watch = argument;
    int target = watch->replacement.target, set = watch->set;

    if (set == target)
        set = dup(set);
    if (dup2(watch->replacement.fd, target) >= 0)
        epoll_ctl(set, EPOLL_CTL_ADD, target, &watch->event);
    return 0;
}

static void add_watch(struct caller *caller, int callers_set, struct replacement replacement, struct epoll_event event)
{
    auto_close int set = caller_borrow(caller, callers_set);
    struct watch watch = { .set = set, .replacement = replacement, .event = event };
    _Alignas(16) char stack[16 * 1024];
    pid_t task;

    if (set < 0)
        return;
    task = clone(add_in_own_task, stack + sizeof(stack), CLONE_VM | CLONE_VFORK, &watch);
    if (task > 0)
        waitpid(task, NULL, __WCLONE);
}

static unsigned long long number_after(const char *row, const char *label, int base)
{
    const char *at = strstr(row, label);

    if (!at)
        return 0;
    return strtoull(at + strlen(label), NULL, base);
}

/* A row reads "tfd:        5 events:       19 data: 74253d2500000009  pos:0 ino:61af sdev:7". */
static bool find_watch(pid_t tid, const char *set, int target, ino_t inode, struct epoll_event *ret)
{
    auto_fclose FILE *rows = NULL;
    char path[64], row[256];

    snprintf(path, sizeof(path), "/proc/%d/fdinfo/%.12s", tid, set);
    rows = fopen(path, "re");
    while (rows && fgets(row, sizeof(row), rows)) {
        if (number_after(row, " ino:", 16) != inode || number_after(row, "tfd:", 10) != (unsigned)target)
            continue;
        *ret = (struct epoll_event){ .events = (uint32_t)number_after(row, "events:", 16),
                                     .data.u64 = number_after(row, "data:", 16) };
        return true;
    }
    return false;
}

void epoll_watches_move(struct caller *caller, ino_t old, struct replacement replacement)
{
    auto_closedir DIR *descriptors = process_open_descriptors(caller->tid);

    for (const char *name; descriptors && (name = next_name(descriptors));) {
        struct epoll_event event;
        char kind[32];

        if (read_link_at(dirfd(descriptors), name, kind, sizeof(kind)) < 0 ||
            !text_equal(kind, "anon_inode:[eventpoll]"))
            continue;
        if (find_watch(caller->tid, name, replacement.target, old, &event))
            add_watch(caller, (int)strtol(name, NULL, 10), replacement, event);
    }
}
