/* The broker: judges a trapped call and, if the policy allows it, makes the call itself. */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "tracer/events.h"
#include "tracer/linux/caller.h"
#include "tracer/linux/devices.h"
#include "tracer/linux/identity.h"
#include "tracer/linux/kept_sockets.h"
#include "tracer/linux/redirections.h"

/* The kernel names no file past PATH_MAX, so the latest such files that were opened for writing are known by inode. */
struct deep_files {
    _Atomic uint64_t keys[256];
    atomic_size_t count;
};

struct broker {
    const struct policy *policy;
    struct event_handlers handlers;
    struct identity identity;
    struct devices devices;
    int landlock;         /* the floor's ABI; 0 without a floor */
    int filters;          /* how many the command has besides the supervisor's, until it adds its own */
    bool borrows;         /* pidfd_getfd() works here */
    bool may_trace;       /* and so does ptrace() */
    bool kernel_restarts; /* no signal fails a call that waits to be received */
    bool has_host_rules;
    bool ties_sockets;    /* each internet socket, as none is to reach another machine */
    uint64_t own_network; /* the kernel's cookie for it, if the command has one; see socket_side.h */
    bool stays_in_cgroup; /* clone3() could start a child in another, and its flags cannot be checked */
    int own_descriptors;  /* /proc/self/fd */
    int *projects;        /* pinned, to notice one that is moved from outside the run */
    atomic_bool chrooted;
    atomic_uint renames;
    struct deep_files deep_files;
    struct kept_sockets kept_sockets;
    struct redirections redirections;
    /* Shared by each call that changes a name; exclusive for the few that need the names to hold still. */
    pthread_rwlock_t names;
};

/* Whether it makes the command's sockets and keeps copies, as host rules let no connect or send go on unchecked. */
static inline bool broker_keeps_sockets(const struct broker *broker)
{
    return broker->has_host_rules && !broker->borrows;
}

/* Whether it can connect and send on the caller's own socket. */
static inline bool broker_has_sockets(const struct broker *broker)
{
    return broker->has_host_rules || broker->borrows;
}

static inline bool broker_has_own_network(const struct broker *broker)
{
    return broker->handlers.open_outer_socket;
}

/* Whether pidfd_getfd() works here; containers often refuse it. */
bool can_borrow_descriptors(void);

bool can_use_ptrace(void);

/* From 2 on, reading or tracing a child takes CAP_SYS_PTRACE. 0 without Yama. */
int yama_scope(void);

/* Whether the kernel has SECCOMP_FILTER_FLAG_RESTART_BEFORE_RECV, as from Linux 7.4. */
bool kernel_restarts_calls(void);

/* Call in the supervisor's process, while it still holds the streams that the command is given. */
int broker_init(struct broker *broker, const struct policy *policy, const struct event_handlers *handlers,
                struct error *error);

/* Call once the command is forked, and before any thread is started: it changes the process's umask and rights. */
int broker_ready(struct broker *broker);

/* Serves one call. Safe from many threads; may block for as long as the call would. */
struct reply broker_serve(struct broker *broker, const struct call *call);
