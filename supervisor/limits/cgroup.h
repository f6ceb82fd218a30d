/* The cgroup of one attempt. The front makes it; the supervisor, which may have no /sys, goes on by its descriptors. */
#pragma once

#include "policy/settings/limits.h"
#include "supervisor/limits/cgroup_parent.h"

struct cgroup {
    int parent;
    int folder; /* -1 where there is no cgroup. Its lock says that it is in use */
    char name[32];
    uint64_t own_max_tasks; /* its pids.max if that is the run's own limit, else 0 */
};

#define NO_CGROUP ((struct cgroup){ .parent = -1, .folder = -1 })
#define auto_cgroup CLEANUP(cgroup_close) struct cgroup

/* Makes an empty one with these limits, and removes those that killed runs have left beside it. */
int cgroup_make(const struct cgroup_parent *parent, const struct limits *limits, struct cgroup *ret, struct error *why);

/* The rest take NO_CGROUP too. */

int cgroup_add(const struct cgroup *cgroup, pid_t pid);

/* The limit that the kernel has had to enforce, if any. */
enum limit cgroup_limit_hit(const struct cgroup *cgroup);

/* Whether it has more processes than that, without threads and zombies. */
bool cgroup_has_more_processes(const struct cgroup *cgroup, uint64_t count);

/* Kills all that is in it at once. Before Linux 5.14 it does nothing. */
void cgroup_kill(const struct cgroup *cgroup);

/* Once its processes have been reaped. */
void cgroup_remove(const struct cgroup *cgroup);

void cgroup_close(struct cgroup *cgroup);
