/*
 * What a back end tells whoever runs it, in terms that name no system. The handlers are called from many threads at
 * once, with the supervisor's identity, while the thread that caused the event is paused.
 */
#pragma once

#include "base/buf.h"
#include "base/ip.h"
#include "base/stack.h"
#include "policy/change.h"
#include "policy/refusal/denial.h"

/* That paused thread. Only its back end knows what is in it. */
struct caller;

struct caller_operations {
    pid_t (*thread)(const struct caller *caller);
    pid_t (*process)(struct caller *caller);
    pid_t (*parent)(struct caller *caller);
    /* Says that the handler is about to wait, so that other calls are served meanwhile. */
    void (*announce_wait)(struct caller *caller);
    /* To be polled during such a wait: whether the thread is gone, or has a signal that asks it to end or to stop. */
    bool (*has_left)(struct caller *caller);
    /* Once it has left: the -errno that answers its call, which must be neither noted nor asked about. Else 0. */
    int (*interruption)(const struct caller *caller);
    /* Appends its stack, possibly no frame. The thread may handle signals meanwhile, and so leave. */
    void (*read_stack)(struct caller *caller, struct stack *stack);
    /* A copy of its standard error, or a -errno. */
    int (*borrow_stderr)(struct caller *caller);
    /* In `on_exec`: the program may start at once. The handler asks nothing more of the caller, and has to allow it. */
    void (*let_exec_begin)(struct caller *caller);
};

struct execution {
    const struct place *program;
    const char *path;           /* as the caller named it */
    char *const *argv;          /* never empty */
    char *const *secrets;       /* the entries of its environment whose names suggest a secret; NULL for none */
    char *const *git_variables; /* for git, those that say where its files are and how to read them; else NULL */
};

enum connection_kind { CONNECTION_REMOTE, CONNECTION_LOOPBACK, CONNECTION_LOCAL };

struct connection {
    enum connection_kind kind;
    enum op op;
    const char *address;       /* "1.2.3.4:80", "[::1]:80", a path, or "@name" for an abstract socket */
    const struct place *place; /* for a path */
    pid_t peer;                /* who listens, when a local socket is shown again once it is connected */
    bool binds_are_changes;    /* each socket file that the run has made was shown to `on_change` */

    /* For an internet address. */
    struct endpoint endpoint;
    bool is_datagram;        /* false where the back end cannot look at the socket */
    bool takes_ipv6;         /* so an address of either family can be put in its place */
    uint16_t ipv6_only_port; /* the socket's own, if it is bound so that it cannot use IPv4; else 0 */
};

/* A change that a default rule refuses, and that the caller's own permissions allow. */
struct proposal {
    const struct denial *denial;
    const struct place *at;
    const struct place *to; /* of a rename; the denial is about one of the two */
    bool opens;             /* its result is a descriptor, which is opened with `flags` */
    int flags;
    mode_t mode;        /* of a new file, less the umask; or what a chmod asks for */
    const char *target; /* of a symbolic link */
    uid_t uid;
    gid_t gid;
    bool is_blocked; /* the kernel would fail it, as the name is taken or the folder is not empty */
};

enum reaction {
    REACTION_REFUSE,
    REACTION_PASS,       /* this path is let through for this call, which is then judged anew */
    REACTION_JUDGE_ANEW, /* the policy has changed */
    REACTION_ANSWERED,   /* for a proposal: the handler has dealt with it, and gives the call's result */
};

/* The call succeeds, and sends nothing. */
#define SIGNAL_IS_DROPPED 1

struct event_handlers {
    void *context;
    /* It may wait for an answer. */
    enum reaction (*on_denial)(void *context, struct caller *caller, const struct denial *denial);
    /* Optional. It comes before `on_denial`, which follows only after REACTION_REFUSE. It may wait likewise. */
    enum reaction (*on_proposal)(void *context, struct caller *caller, const struct proposal *proposal,
                                 int *ret_result);
    /* While `*holds_drafts` is true, it is called before any call that names a path is looked at. It may wait. */
    void (*on_call)(void *context, struct caller *caller);
    const atomic_bool *holds_drafts; /* or NULL */
    /* For each exec of a program that exists. It may wait likewise. The caller can change its words afterwards. */
    enum verdict (*on_exec)(void *context, struct caller *caller, const struct execution *execution);
    /* For each open for reading of a file that exists. If it is NULL, such opens are trapped only to hide files. */
    void (*on_read)(void *context, struct caller *caller, const struct place *place);
    /* Has `maker` make the change, once at most, and returns its result; or returns a -errno that fails the call. */
    int (*on_change)(void *context, struct caller *caller, const struct change *change, struct change_maker maker);
    /*
     * Judges an address. To refuse it, sets the denial's `reason` and `grant`; `on_denial` is then called. Without a
     * reason, it just seems that nobody listens there.
     */
    enum verdict (*on_connection)(void *context, struct caller *caller, const struct connection *connection,
                                  struct denial *denial);
    /*
     * Under host rules, takes the place of `on_connection` for internet addresses. Gives the endpoint to use, which the
     * caller will not see, or returns a -errno. It notes its own denials, and may wait.
     */
    int (*on_destination)(void *context, struct caller *caller, const struct connection *connection,
                          struct endpoint *ret);
    /*
     * Both or neither, for a command in a network namespace of its own. Whether an endpoint that it may reach, or binds
     * with OP_BIND, lies in the machine's network; and a new socket of that network, or a -errno.
     */
    bool (*is_outer_endpoint)(void *context, enum op op, const struct endpoint *endpoint);
    int (*open_outer_socket)(void *context, int family, int type, int protocol);
    /* Optional. Before a socket is bound to anything but a path. It may wait. */
    void (*on_bind)(void *context, struct caller *caller);
    /* Appends the reply to a text from `backend.send_request`, or returns a -errno. It may wait. */
    int (*on_request)(void *context, struct caller *caller, const char *request, struct buf *reply);
    /*
     * Optional. For each signal that is meant to end or stop a process; `target` is as kill() takes it. Returns 0 to
     * let it go, SIGNAL_IS_DROPPED, or a -errno. It may wait.
     */
    int (*on_signal)(void *context, struct caller *caller, pid_t target);
    /* Whether `on_change` is also called when an open file is about to be cut short. */
    bool watches_cuts;
};
