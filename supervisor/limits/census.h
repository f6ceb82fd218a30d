/* Lists a supervisor's tree again and again, for the cost of listing /proc: each process is judged only once. */
#pragma once

#include "base/os/process.h"
#include "supervisor/net/dns_reader.h"

struct census_entries {
    struct census_entry {
        pid_t pid;
        ino_t inode; /* of its folder in /proc, which tells it from a later process with its number */
        bool is_member;
    } * items;
    size_t count;
};

struct census {
    DIR *proc;
    pid_t supervisor;
    int helper_filters; /* a child with no more seccomp filters is a helper of stile's; negative if none can be told */
    struct dns_reader *dns_reader; /* optional: the one helper that has a filter of its own */
    struct census_entries known;   /* by rising pid */

    /* Of the latest pass. */
    struct pids members;
    size_t newcomers; /* how many of those are new */
};

/* For this process, a subreaper. Fails if /proc does not show its children by their numbers. */
int census_open(struct census *census, bool is_sandboxed);

/*
 * One pass, in which `signal` goes to each member the moment it is found. With signal 0 it stops short after a few
 * hundred new members, so that a fork loop cannot keep it from returning.
 */
int census_take(struct census *census, int signal);
