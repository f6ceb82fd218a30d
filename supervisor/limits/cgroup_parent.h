/* Finds the delegated cgroup in which a run's own may be made. It changes nothing. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

#define CGROUP_MOUNT "/sys/fs/cgroup"
#define UNLIMITED_TASKS UINT64_MAX

/* Where a process stands in the hierarchy of cgroup v2. */
struct cgroup_position {
    const char *mount;
    const char *own; /* the folder of its cgroup, at or below `mount` */
    uid_t user;
    bool has_systemd; /* which then manages all that it has not delegated */
};

struct cgroup_parent {
    char path[PATH_MAX];
    uint64_t max_tasks; /* the lowest pids.max of the cgroups that a command leaves by going there */
};

/*
 * The nearest cgroup, from the own one upwards, that hands the memory and pids controllers to its children. Fails,
 * saying why, if that is not delegated to the user, or if going there would lift a limit.
 */
int cgroup_parent_choose(const struct cgroup_position *position, struct cgroup_parent *ret, struct error *why);

/* The same for this process. */
int cgroup_parent_find(struct cgroup_parent *ret, struct error *why);
