/* The file policy: a path and what is needed of it go in, a verdict and its rule come out. */
#pragma once

#include <stdatomic.h>

#include "base/strv.h"

#define MAX_RULES 8192

enum verdict { VERDICT_DENY, VERDICT_ALLOW };

enum effect {
    EFFECT_READ_ONLY,
    EFFECT_READ_WRITE,
    EFFECT_OPENING,  /* lifts a default read-only rule, and grants nothing by itself */
    EFFECT_FIXED,    /* a symbolic link on the way to another rule's path: it stays as it is */
    EFFECT_HIDDEN,   /* read-only, and not to be read */
    EFFECT_REVEALED, /* may be read after all; a default one lifts only default hiding */
    EFFECT_SOCKET,   /* a control socket that may be reached; "/@name" is an abstract one */
};

enum network { NETWORK_ALL, NETWORK_LOOPBACK, NETWORK_NONE };

enum origin {
    ORIGIN_ALWAYS, /* stile's own files, which nothing lifts */
    ORIGIN_USER,   /* options, settings and answers */
    ORIGIN_DEFAULT,
};

/* What a rule is about, where that changes how it is applied or explained. */
enum subject {
    SUBJECT_OTHER,
    SUBJECT_PROJECT,
    SUBJECT_TEMPORARY,
    SUBJECT_SHARED_TEMPORARY, /* the folder itself belongs to the system; only its contents are writable */
    SUBJECT_GIT,              /* lifted by --git */
    SUBJECT_STORE,            /* a cache, a toolchain or a dependency store, which undo does not cover */
};

struct rule {
    enum effect effect;
    enum origin origin;
    enum subject subject;
    const char *why; /* "a cache", "--write": borrowed for the life of the policy */
    char *pattern;   /* absolute, with no symbolic link before its first wildcard */
    char *path;      /* the same without quoting, for people */
    size_t fixed;    /* how many bytes of `path` come before any wildcard */
    /* Space-separated names in it: those that undo covers in a store, or the stores in any other place. Or NULL. */
    const char *exceptions;
};

/* Rules are only ever appended, so threads judge without a lock while one thread at a time adds. */
struct policy {
    struct rule *rules;
    atomic_size_t count;
    struct strv projects;
    enum network network;
    bool hides;       /* some rule does */
    bool ignore_case; /* for what is protected, where a project's disk does */
};

enum need {
    NEED_CONTENT,    /* write to it, or set its times */
    NEED_ATTRIBUTES, /* mode, owner, extended attributes, flags */
    NEED_MAKE_FOLDER,
    NEED_MAKE_FILE, /* create it, or rename or link a regular file to it */
    NEED_MAKE_TREE, /* put there something that leads elsewhere: a symbolic link, or a folder with contents */
    NEED_REMOVE,    /* unlink it, remove it empty, or move a regular file away */
    NEED_MOVE_TREE, /* move it away with all that is below */
    NEED_READ,
};

enum cause {
    CAUSE_NO_RULE,    /* nothing makes the path writable */
    CAUSE_RULE,       /* the rule covers the path */
    CAUSE_ON_THE_WAY, /* the path leads to the rule's, so it appears only by mkdir, or stays where it is */
};

struct ruling {
    enum verdict verdict;
    enum cause cause;
    const struct rule *rule; /* NULL for CAUSE_NO_RULE */
};

int policy_init(struct policy *policy);
void policy_free(struct policy *policy);

/* Appends a rule like `kind` for a pattern whose links are resolved already. -E2BIG past MAX_RULES. */
int policy_add(struct policy *policy, const struct rule *kind, const char *pattern);

/* Judges an absolute path that holds no symbolic link, dot or doubled slash. */
struct ruling policy_judge(const struct policy *policy, const char *path, enum need need);

static inline bool policy_allows(const struct policy *policy, const char *path, enum need need)
{
    return policy_judge(policy, path, need).verdict == VERDICT_ALLOW;
}

bool policy_opens_socket(const struct policy *policy, const char *address);

/* The innermost project that holds `path`, or NULL. */
const char *policy_project_of(const struct policy *policy, const char *path);
