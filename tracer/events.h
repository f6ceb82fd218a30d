/* How the tracer reaches whoever runs it. Hooks are called from many threads at once, as the supervisor's identity. */
#pragma once

#include "policy/paths/rules.h"
#include "tracer/linux/caller.h"
#include "base/os/place.h"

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

enum change_kind {
    CHANGE_MAKE,  /* `at` does not exist yet */
    CHANGE_WRITE, /* its contents may change */
    CHANGE_META,
    CHANGE_REMOVE,
    CHANGE_MOVE, /* to `to`, which it may replace */
    CHANGE_SWAP,
};

/* What a CHANGE_WRITE does to the contents that are there. */
enum writing {
    WRITING_OVER,     /* it discards them, or is for nothing but overwriting them */
    WRITING_ANYWHERE, /* it may or may not change them, as a database does */
    WRITING_UNLIKELY, /* it could change them, but is opened to read and append, or as `touch` does */
    WRITING_AT_END,
};

struct change {
    enum change_kind kind;
    const char *op;
    struct place *at, *to;
    struct place *linked; /* the file to which `at` becomes a hard link */
    enum writing writing;
    uint64_t spared; /* for WRITING_OVER, how many bytes at the start stay */
    bool opens;      /* the result is a descriptor of the file */
};

/* The file that a change leaves with no name, or NULL. */
static inline const struct place *change_loses(const struct change *change)
{
    const struct place *place = change->kind == CHANGE_REMOVE ? change->at
                                : change->kind == CHANGE_MOVE ? change->to
                                                              : NULL;

    if (!place || !place->exists)
        return NULL;
    /* A rename onto the same name does nothing. */
    if (place != change->at && place->st.st_ino == change->at->st.st_ino && place->st.st_dev == change->at->st.st_dev)
        return NULL;
    return S_ISDIR(place->st.st_mode) || place->st.st_nlink == 1 ? place : NULL;
}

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
    /* Before and after each change that the broker makes. A -errno from the first fails the call. */
    int (*before_change)(void *context, struct caller *caller, const struct change *change);
    void (*done)(void *context, struct caller *caller, const struct change *change, int result);
    /* Judges an address. To refuse it, sets `reason` and `option`; `decide` is then told. */
    enum verdict (*connect)(void *context, struct caller *caller, const struct connection *connection,
                            struct denial *denial);
    /* Whether `before_change` is also told when an open file is about to be cut short. */
    bool watches_cuts;
};
