/*
 * Holds a supervisor's tree to its limits. A thread samples the tree, and kills it once it has passed one. A cgroup,
 * where there is one, adds the kernel's hard bounds; the samples go on, so nothing that is done to the cgroup lifts a
 * limit.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "supervisor/limits/census.h"
#include "supervisor/limits/cgroup.h"

/* Zeroed, it watches nothing. It has to last as long as the process. */
struct limit_watch {
    struct limits limits;
    const struct cgroup *cgroup;
    bool is_in_cgroup;
    int gate; /* for `struct launch` */

    _Atomic enum limit passed; /* set before any process gets a signal for it */
    pthread_mutex_t halting;   /* held while they do */

    /* The thread's own. */
    struct census census;
    struct {
        uint64_t most;   /* the last sample's upper bound */
        uint64_t likely; /* the last measurement, and all growth of that bound since */
        int64_t due;     /* the next measurement, which alone sees shared pages turn into copies */
    } memory;
};

/* Before the command's process is forked, which is then to wait at `gate`. `cgroup` is borrowed. */
int limit_watch_open(struct limit_watch *watch, const struct limits *limits, const struct cgroup *cgroup,
                     bool is_sandboxed, struct error *error);

/*
 * Puts that process under the limits, and lets it go on. When a limit is passed, this process gets a SIGCHLD.
 * `dns_reader` is optional, and borrowed.
 */
int limit_watch_start(struct limit_watch *watch, pid_t command, struct dns_reader *dns_reader, struct error *error);

/*
 * The limit that was passed, if any; the tree has then been sent SIGKILL. Give `has_ended` for a command that has,
 * since the kernel may have killed it between two samples.
 */
enum limit limit_watch_check(struct limit_watch *watch, bool has_ended);
