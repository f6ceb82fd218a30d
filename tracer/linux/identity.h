/* Who a call is made as: the capabilities that a run keeps, and a thread's borrowing of its caller's ids. */
#pragma once

#include <stdatomic.h>

#include "tracer/linux/caller.h"

/* The identity that the command starts with, which is the supervisor's too. */
struct identity {
    uid_t uid;
    gid_t gid;
    gid_t *groups;
    size_t group_count;
    uint64_t kept;       /* the command's capabilities */
    uint64_t own;        /* the supervisor's: those and CAP_SYS_PTRACE, to read a caller that changed its ids */
    bool can_change;     /* the command has the privilege to become someone else */
    atomic_bool changed; /* some process may have: from then on each caller's status is read */
};

int identity_init(struct identity *identity);

bool identity_reads_anyone(const struct identity *identity);

/* Whether the command can take on ids under which the supervisor may not read it, as root can in a container. */
bool identity_loses_callers(const struct identity *identity);

/* Drop all other capabilities, in the command's process and in the supervisor's first thread. */
int identity_confine_command(const struct identity *identity);
int identity_confine_supervisor(const struct identity *identity);

/*
 * Makes this thread's file calls as the caller; with `real`, as access() sees the caller.
 * Returns 1 if identity_restore() is owed, 0 if nothing had to change, or -errno.
 */
int identity_assume(const struct identity *identity, struct caller *caller, bool real);

/* Aborts on failure, as the thread could not be trusted with another call. */
void identity_restore(const struct identity *identity);
