#include "supervisor/limits/census.h"

#include <signal.h>

#include "base/io.h"
#include "base/os/linux/proc.h"

#define MAX_NEWCOMERS 256

enum membership { MEMBERSHIP_UNKNOWN, MEMBERSHIP_MEMBER, MEMBERSHIP_STRANGER };

static void entries_free(struct census_entries *entries)
{
    free(entries->items);
}

int census_open(struct census *census, bool is_sandboxed)
{
    pid_t self = getpid();
    char number[16];
    int r = read_link_at(AT_FDCWD, "/proc/self", number, sizeof(number));

    if (r < 0)
        return r;
    if (strtol(number, NULL, 10) != self)
        return -ESRCH;
    *census = (struct census){ .supervisor = self, .helper_filters = -1 };
    if (is_sandboxed)
        census->helper_filters = process_filter_count(self);
    if (census->helper_filters == -ENODATA && process_has_filter(self) == 0)
        census->helper_filters = 0;
    census->proc = open_folder_at(AT_FDCWD, "/proc");
    if (!census->proc)
        return last_error();
    return 0;
}

static int compare_pids(const void *pid, const void *entry)
{
    return *(const pid_t *)pid - ((const struct census_entry *)entry)->pid;
}

static const struct census_entry *find_entry(const struct census_entries *entries, pid_t pid)
{
    if (!entries->count)
        return NULL;
    return bsearch(&pid, entries->items, entries->count, sizeof(*entries->items), compare_pids);
}

/* No process can shed the sandbox's filter. Where the filters cannot be told apart, any child may have it. */
static int may_have_sandbox_filter(const struct census *census, pid_t child)
{
    int filters;

    if (census->helper_filters < 0)
        return true;
    if (census->helper_filters == 0)
        return process_has_filter(child);
    filters = process_filter_count(child);
    if (filters < 0)
        return filters;
    return filters > census->helper_filters;
}

static enum membership judge_child(const struct census *census, struct process_id child)
{
    int is_filtered = may_have_sandbox_filter(census, child.pid), is_reader = 0;

    if (is_filtered > 0 && census->dns_reader)
        is_reader = dns_reader_recognize(census->dns_reader, child);
    if (is_filtered < 0 || is_reader < 0)
        return MEMBERSHIP_UNKNOWN;
    if (is_filtered && !is_reader)
        return MEMBERSHIP_MEMBER;
    return MEMBERSHIP_STRANGER;
}

/* The verdict lasts, as an orphan of the tree goes to a subreaper in it, or to the supervisor. */
static enum membership judge(const struct census *census, pid_t pid)
{
    for (int generation = 0; generation < MAX_GENERATIONS; generation++) {
        const struct census_entry *parent;
        struct process_stat stat;

        if (process_stat(pid, &stat) < 0)
            return MEMBERSHIP_UNKNOWN;
        if (stat.parent == census->supervisor)
            return judge_child(census, (struct process_id){ pid, stat.started });
        /* An ancestor that is being reaped shows no parent either. The next pass finds who has adopted its child. */
        if (!stat.parent && generation > 0)
            return MEMBERSHIP_UNKNOWN;
        if (!stat.parent)
            return MEMBERSHIP_STRANGER;
        parent = find_entry(&census->known, stat.parent);
        if (parent && parent->is_member)
            return MEMBERSHIP_MEMBER;
        if (parent)
            return MEMBERSHIP_STRANGER;
        pid = stat.parent;
    }
    return MEMBERSHIP_UNKNOWN;
}

static int enter(struct census *census, const struct census_entries *earlier, struct census_entry entry, int signal)
{
    const struct census_entry *seen = find_entry(earlier, entry.pid);
    struct census_entries *known = &census->known;

    if (seen && seen->inode == entry.inode) {
        entry.is_member = seen->is_member;
    } else {
        enum membership membership = judge(census, entry.pid);

        if (membership == MEMBERSHIP_UNKNOWN)
            return 0;
        entry.is_member = membership == MEMBERSHIP_MEMBER;
        census->newcomers += entry.is_member;
    }
    if (entry.is_member && signal)
        kill(entry.pid, signal);
    if (array_grow(&known->items, known->count, sizeof(entry)) < 0)
        return -ENOMEM;
    known->items[known->count++] = entry;
    if (entry.is_member)
        return pids_add(&census->members, entry.pid);
    return 0;
}

int census_take(struct census *census, int signal)
{
    CLEANUP(entries_free) struct census_entries earlier = census->known;

    census->known = (struct census_entries){ 0 };
    pids_free(&census->members);
    census->members = (struct pids){ 0 };
    census->newcomers = 0;
    rewinddir(census->proc);
    while (signal || census->newcomers < MAX_NEWCOMERS) {
        const struct dirent *name;
        struct census_entry entry;
        int r;

        errno = 0;
        name = readdir(census->proc);
        if (!name)
            return -errno;
        entry = (struct census_entry){ .pid = (pid_t)strtol(name->d_name, NULL, 10), .inode = name->d_ino };
        if (entry.pid <= 0)
            continue;
        r = enter(census, &earlier, entry, signal);
        if (r < 0)
            return r;
    }
    return 0;
}
