/* The file policy: a path and what is needed of it go in, a verdict and its rule come out. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#include "base/strv.h"

#define MAX_RULES 8192

enum verdict { VERDICT_DENY, VERDICT_ALLOW };

enum effect {
    EFFECT_READ_ONLY,
    EFFECT_READ_WRITE,
    EFFECT_OPENING,       /* lifts a default read-only rule, and grants nothing by itself */
    EFFECT_FIXED,         /* a symbolic link on the way to another rule's path: it stays as it is */
    EFFECT_HIDDEN,        /* read-only, and not to be read */
    EFFECT_GIT_DIRECTORY, /* in it, the parts through which git runs programs are read-only; see git_layout.h */
    EFFECT_REVEALED,      /* may be read after all; a default one lifts only default hiding */
    EFFECT_SOCKET,        /* a control socket that may be reached; "/@name" is an abstract one */
    EFFECT_NOT_READ_ONLY, /* these two are exceptions, `!PATH`, to the earlier rules of their group */
    EFFECT_NOT_HIDDEN,
};

/* Each is tighter than the one before. */
enum network { NETWORK_ALL, NETWORK_ASK, NETWORK_LOOPBACK, NETWORK_NONE };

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
    SUBJECT_GIT_HOOKS,        /* hooks, scripts or settings that git's configuration names */
    SUBJECT_GIT_POINTER,      /* a `.git` file, other than the project's own */
    SUBJECT_TOOL_SETTINGS,    /* those of editors and agents, which a repository may track */
    SUBJECT_STORE,            /* a cache, a toolchain or a dependency store, which undo does not cover */
};

struct rule {
    enum effect effect;
    enum origin origin;
    enum subject subject;
    const char *why; /* "a cache", "--write": borrowed for the life of the policy */
    char *pattern;   /* absolute, with no symbolic link before its first wildcard */
    char *path;      /* the same without quoting, for people; the very same string if it has none */
    size_t fixed;    /* how many bytes of `path` come before any wildcard */
    /* Space-separated names in it: those that undo covers in a store, or the stores in any other place. Or NULL. */
    const char *exceptions;
    const char *project; /* for SUBJECT_GIT, whose it is; borrowed from `projects` */
    bool is_removable;   /* it belongs to a repository or a work tree that may be removed as a whole */
    bool is_deep;        /* its pattern has `**` */

    /* For an exception, and a rule that one follows: the file or the command line, and the place in that. Else 0. */
    unsigned group, position;
    bool is_inner; /* an exception only to those rules that cover all of it */
};

static inline bool rule_protects(const struct rule *rule)
{
    return rule->effect == EFFECT_READ_ONLY || rule->effect == EFFECT_FIXED || rule->effect == EFFECT_HIDDEN ||
           rule->effect == EFFECT_GIT_DIRECTORY;
}

/* Finds the rules of the user's repositories within the projects, which are not known when a run starts. */
struct nested_rules {
    /* Those for the innermost one that holds `path`, which last as long as the policy; or NULL. Thread-safe. */
    const struct policy *(*find)(void *context, const char *project, const char *path);
    void (*free)(void *context);
    void *context;
};

/* Rules are only ever appended, so threads judge without a lock while others add. */
struct policy {
    pthread_mutex_t adding;
    struct rule *rules;
    uint64_t *sketches; /* of each rule's pattern; see sketch.h */
    atomic_size_t count;
    size_t capacity;
    struct strv projects;
    struct strv real_git_folders; /* in a session: the projects' that lie outside them, and are not the session's own */
    enum network network;
    struct host_rules *hosts;                  /* from the settings, or NULL; see policy/net/host_lists.h */
    struct listed_host *_Atomic granted_hosts; /* by answers */
    void (*free_hosts)(struct policy *policy); /* for those two, or NULL */
    bool hides;                                /* some rule does */
    bool protects_deep;   /* some rule with `**` does, so a moved folder may hold what is protected; see moves.h */
    bool has_own_console; /* /dev/console is the caller's terminal, as in a container */
    bool ignore_case;     /* for what is protected, where a project's disk does */
    struct nested_rules nested;
    uint8_t seen_patterns[512]; /* a bit for the hash of each; only for whoever holds `adding` */
};

enum need {
    NEED_CONTENT,    /* write to it, or set its times */
    NEED_ATTRIBUTES, /* mode, owner, extended attributes, flags */
    NEED_MAKE_FOLDER,
    NEED_MAKE_FILE, /* create it, or rename or link a regular file to it */
    NEED_MAKE_TREE, /* put there something that leads elsewhere: a symbolic link, or a folder with contents */
    NEED_REMOVE,    /* unlink it, remove it empty, or move a regular file away */
    NEED_MOVE_TREE, /* move it away with all that is below */
    NEED_DISMANTLE, /* remove it along with the nested repository, the submodule or the work tree that it is a part of
                     */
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

/* policy_init() with room for only so many rules. */
int policy_init_small(struct policy *policy, size_t capacity);

/* Gives back the room for further rules, of which it can then take none. */
void policy_shrink(struct policy *policy);

/* From now on, nested repositories are ordinary files. */
void policy_forget_nested(struct policy *policy);

/* Starts `copy` with the same rules. It knows neither the projects nor nested repositories. */
int policy_copy_rules(struct policy *copy, const struct policy *policy);

/* Appends a rule like `kind` for a pattern whose links are resolved already. -E2BIG past MAX_RULES. */
int policy_add(struct policy *policy, const struct rule *kind, const char *pattern);

/* Removes the rules that `keeps` does not. Only while no other thread has the policy. */
void policy_sift(struct policy *policy, bool (*keeps)(const struct rule *rule, const void *context),
                 const void *context);

/* Whether `other` is an exception to `rule`, wherever it matches. */
bool rule_has_exception(const struct rule *rule, const struct rule *other);

/* Whether an exception takes `path`, and all below it, out of the rule. */
bool policy_excepts(const struct policy *policy, const struct rule *rule, const char *path);

/* Whether `path` is, or lies in, what this one rule names, less its exceptions. */
bool policy_rule_covers(const struct policy *policy, const struct rule *rule, const char *path);

/* Judges an absolute path that holds no symbolic link, dot or doubled slash. */
struct ruling policy_judge(const struct policy *policy, const char *path, enum need need);

static inline bool policy_allows(const struct policy *policy, const char *path, enum need need)
{
    return policy_judge(policy, path, need).verdict == VERDICT_ALLOW;
}

/* Whether a rule makes it writable, whatever else protects it. */
bool policy_has_grant(const struct policy *policy, const char *path);

bool policy_opens_socket(const struct policy *policy, const char *address);

/* The innermost project that holds `path`, or NULL. */
const char *policy_project_of(const struct policy *policy, const char *path);

/* What follows the innermost git directory that holds `path`, or NULL. It need not be one that has a rule. */
const char *policy_within_git_directory(const struct policy *policy, const char *path);
