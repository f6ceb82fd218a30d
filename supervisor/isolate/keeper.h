/*
 * The keeper is an idle process that holds what the live runs of a named session share: its namespaces, and the mounts
 * that may exist only once. The first run starts it, and it leaves with the last. In a container it is process 1.
 */
#pragma once

#include "store/sessions/session.h"

/* A run's hold on it. Forked children share that. */
struct keeper {
    int locks; /* see store/sessions/live_locks.h */
    pid_t pid; /* as the front numbers it */
    int pidfd;
};

/* Finds the keeper or starts one. Call it with the session's turn, as one of its members. */
int keeper_find(const struct session *session, int mode, struct keeper *keeper, struct error *error);

void keeper_free(struct keeper **keeper);

/* Returns a mount that is attached nowhere, or -errno. */
typedef int mount_maker(const void *context);

struct shared_mount {
    const char *name;
    const char *source; /* a name for the very folder that it shows, or NULL */
    mount_maker *make;  /* called if no run has made it yet */
    const void *context;
};

/*
 * Returns such a copy of one of the session's mounts; -ESTALE if that has another source. For a process that has
 * joined the keeper's namespaces, and still sees the host's files. It moves to the root folder.
 */
int keeper_share_mount(const struct keeper *keeper, const struct shared_mount *shared);

/* Kills what a supervisor that has died has left to a container's keeper. */
void keeper_kill_orphans(const struct keeper *keeper);
