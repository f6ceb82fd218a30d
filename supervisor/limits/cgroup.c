#include "supervisor/limits/cgroup.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/text.h"
#include "policy/settings/numbers.h"

#define NAME_PREFIX "stile-run-"
#define MAX_EVENTS_FILE 4096
#define MAX_PROCESS_LIST (32 << 20)
#define MAKING_TRIES 3
#define REMOVAL_TRIES 50
#define REMOVAL_POLL_MS 2

static int write_number(const struct cgroup *cgroup, const char *name, uint64_t number)
{
    auto_close int fd = openat(cgroup->folder, name, O_WRONLY | O_CLOEXEC);
    char text[24];

    if (fd < 0)
        return last_error();
    snprintf(text, sizeof(text), "%" PRIu64, number);
    return write_all(fd, text, strlen(text));
}

/* The number after `label`, which starts with a newline. 0 if there is none. */
static uint64_t read_number(const struct cgroup *cgroup, const char *name, const char *label)
{
    auto_buf text = { 0 };
    const char *found;

    buf_add_char(&text, '\n');
    if (read_file_at(cgroup->folder, name, MAX_EVENTS_FILE, &text) < 0)
        return 0;
    found = strstr(buf_text(&text), label);
    if (!found)
        return 0;
    return strtoull(found + strlen(label), NULL, 10);
}

/* The kernel refuses to remove one that still has processes. */
static void remove_abandoned(int parent)
{
    auto_closedir DIR *folder = open_folder_at(parent, ".");

    for (const char *name; folder && (name = next_name(folder));) {
        auto_close int fd = -1;

        if (after_prefix(name, NAME_PREFIX))
            fd = open_folder(parent, name);
        if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
            unlinkat(parent, name, AT_REMOVEDIR);
    }
}

static int limit_memory(const struct cgroup *cgroup, uint64_t bytes)
{
    int r = write_number(cgroup, "memory.max", bytes);

    if (r < 0)
        return r;
    /* Or the excess would go to swap. A kernel that does not account for swap lacks the file; the samples count it. */
    r = write_number(cgroup, "memory.swap.max", 0);
    if (r < 0 && r != -ENOENT)
        return r;
    return write_number(cgroup, "memory.oom.group", 1);
}

static int set_limits(struct cgroup *cgroup, const struct cgroup_parent *parent, const struct limits *limits)
{
    uint64_t max_tasks = parent->max_tasks;

    /* The kernel takes no higher number than it has process ids. */
    if (limits->threads && limits->threads <= SMALLER(max_tasks, LARGEST_COUNT))
        max_tasks = cgroup->own_max_tasks = limits->threads;
    if (max_tasks != UNLIMITED_TASKS) {
        int r = write_number(cgroup, "pids.max", max_tasks);

        if (r < 0)
            return r;
    }
    if (!limits->memory)
        return 0;
    return limit_memory(cgroup, limits->memory);
}

static int make_locked(struct cgroup *cgroup)
{
    uint64_t chance;

    if (getentropy(&chance, sizeof(chance)) < 0)
        return last_error();
    snprintf(cgroup->name, sizeof(cgroup->name), NAME_PREFIX "%016" PRIx64, chance);
    if (mkdirat(cgroup->parent, cgroup->name, 0755) < 0)
        return last_error();
    cgroup->folder = open_folder(cgroup->parent, cgroup->name);
    if (cgroup->folder < 0)
        return cgroup->folder;
    if (flock(cgroup->folder, LOCK_SH | LOCK_NB) < 0)
        return last_error();
    /* Until it was locked, another run could take it for an abandoned one. */
    return or_errno(faccessat(cgroup->folder, "cgroup.procs", F_OK, 0));
}

int cgroup_make(const struct cgroup_parent *parent, const struct limits *limits, struct cgroup *ret, struct error *why)
{
    auto_cgroup cgroup = NO_CGROUP;
    int r = -ENOENT;

    cgroup.parent = open_folder(AT_FDCWD, parent->path);
    if (cgroup.parent < 0)
        return fail_with_cause(why, cgroup.parent, "cannot open %.500s", parent->path);
    remove_abandoned(cgroup.parent);
    for (int i = 0; i < MAKING_TRIES && (r == -ENOENT || r == -EWOULDBLOCK); i++) {
        close_fd(&cgroup.folder);
        r = make_locked(&cgroup);
    }
    if (r < 0)
        return fail_with_cause(why, r, "cannot make a cgroup in %.500s", parent->path);
    r = set_limits(&cgroup, parent, limits);
    if (r < 0) {
        cgroup_remove(&cgroup);
        return fail_with_cause(why, r, "cannot limit a cgroup in %.500s", parent->path);
    }
    *ret = cgroup;
    cgroup = NO_CGROUP;
    return 0;
}

int cgroup_add(const struct cgroup *cgroup, pid_t pid)
{
    if (cgroup->folder < 0)
        return -ENOENT;
    return write_number(cgroup, "cgroup.procs", (uint64_t)pid);
}

static bool has_hit_max_tasks(const struct cgroup *cgroup)
{
    uint64_t peak;

    if (!cgroup->own_max_tasks || !read_number(cgroup, "pids.events", "\nmax "))
        return false;
    /* Older kernels also count a fork that a cgroup further up has refused. The oldest have no peak. */
    peak = read_number(cgroup, "pids.peak", "\n");
    return !peak || peak >= cgroup->own_max_tasks;
}

enum limit cgroup_limit_hit(const struct cgroup *cgroup)
{
    if (cgroup->folder < 0)
        return LIMIT_NONE;
    /* Not `oom_kill`, which also counts the kills for a limit further up, or for the machine's own lack. */
    if (read_number(cgroup, "memory.events", "\noom "))
        return LIMIT_MEMORY;
    if (has_hit_max_tasks(cgroup))
        return LIMIT_THREADS;
    return LIMIT_NONE;
}

static uint64_t count_processes(const struct cgroup *cgroup)
{
    auto_buf list = { 0 };
    uint64_t count = 0;

    read_file_at(cgroup->folder, "cgroup.procs", MAX_PROCESS_LIST, &list);
    for (size_t i = 0; i < list.length; i++)
        count += list.data[i] == '\n';
    return count;
}

bool cgroup_has_more_processes(const struct cgroup *cgroup, uint64_t count)
{
    if (cgroup->folder < 0 || count_processes(cgroup) <= count)
        return false;
    /* The list is no snapshot: it may have had both a process and the one that followed it. */
    return count_processes(cgroup) > count;
}

void cgroup_kill(const struct cgroup *cgroup)
{
    if (cgroup->folder >= 0)
        write_number(cgroup, "cgroup.kill", 1);
}

void cgroup_remove(const struct cgroup *cgroup)
{
    /* The last thread may leave it a moment after its process is reaped. */
    for (int i = 0; cgroup->folder >= 0 && i < REMOVAL_TRIES; i++) {
        if (unlinkat(cgroup->parent, cgroup->name, AT_REMOVEDIR) == 0 || errno != EBUSY)
            return;
        poll(NULL, 0, REMOVAL_POLL_MS);
    }
}

void cgroup_close(struct cgroup *cgroup)
{
    close_fd(&cgroup->folder);
    close_fd(&cgroup->parent);
}
