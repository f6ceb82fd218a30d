/* How the tracer reaches whoever runs it. Hooks are called from many threads at once, as the supervisor's identity. */
#pragma once

#include "policy/paths/rules.h"
#include "tracer/linux/caller.h"
#include "policy/change.h"

struct denial {
    const char *op;
    const char *path;   /* "" for a call that names none */
    const char *reason; /* set where no rule could allow it; then the next two mean nothing */
    struct ruling ruling;
    enum need need;
    const char *option; /* with a `reason`: the grant that would allow it, if one could */
    const char *remedy; /* with a `reason` and no `option`: a way on that stays inside, if there is one */
    bool is_final;      /* the call cannot be made again */
    bool passing_name;  /* made with O_EXCL, as locks and temporary files are */
    bool falls_back;    /* the caller is told to do it another way */
};

struct execution {
    const struct place *program;
    const char *path;     /* as the caller named it */
    char *const *argv;    /* never empty */
    char *const *secrets; /* the entries of its environment whose names suggest a secret; NULL for none */
};

struct connection {
    enum { CONNECTION_REMOTE, CONNECTION_LOOPBACK, CONNECTION_LOCAL } kind;
    const char *op;
    const char *address;       /* "1.2.3.4:80", "[::1]:80", a path, or "@name" for an abstract socket */
    const struct place *place; /* for a path */
    pid_t peer;                /* who listens, when a local socket is shown again once it is connected */
};

struct hooks {
    void *context;
    /*
     * Told of each refusal. It may wait for an answer, polling caller_interrupted(). VERDICT_ALLOW lets this path
     * through for this call, which is then resolved and judged anew.
     */
    enum verdict (*decide)(void *context, struct caller *caller, const struct denial *denial);
    /* Told of each exec of a program that exists, and may wait likewise. The caller can change its words afterwards. */
    enum verdict (*exec)(void *context, struct caller *caller, const struct execution *execution);
    /* Told of each open for reading of a file that exists. If NULL, such opens are trapped only to hide files. */
    void (*read)(void *context, struct caller *caller, const struct place *place);
    /* Has `maker` make the change, once at most, and returns its result; or returns a -errno that fails the call. */
    int (*change)(void *context, struct caller *caller, const struct change *change, struct change_maker maker);
    /* Judges an address. To refuse it, sets `reason` and `option`; `decide` is then told. */
    enum verdict (*connect)(void *context, struct caller *caller, const struct connection *connection,
                            struct denial *denial);
    /* Whether `change` is also told when an open file is about to be cut short. */
    bool watches_cuts;
};
