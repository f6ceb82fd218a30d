/* One version of a configuration file of git's, sorted so that it is quickly compared with another. */
#pragma once

#include "base/buf.h"
#include "base/strv.h"
#include "policy/git/config_keys.h"

struct git_entry {
    const char *key, *name, *value, *spelling; /* as in struct git_config_reader */
    enum git_value_kind kind;
    bool is_last;              /* of those with its key, and so the one that counts for most keys */
    struct git_entry *partner; /* the same setting in the other version */
};

struct git_version {
    struct git_entry *entries;
    size_t count;
    struct git_entry **sorted; /* by git_entry_compare() */
    struct strv texts;         /* what the entries point to */
    struct strv remotes;       /* sorted; those with a URL */
    struct strv repositories;  /* sorted; the local ones */
};

#define auto_git_version CLEANUP(git_version_free) struct git_version

/* -EINVAL for odd syntax, -E2BIG or -ENOMEM. `version` is to be freed in any case. */
int git_version_read(const struct buf *text, struct git_version *version);
void git_version_free(struct git_version *version);

/* Whether git_entry_repositories() gives `path` for any of its entries. */
bool git_version_has_repository(const struct git_version *version, const char *path);

/* Appends the local repositories that `entry` names: by its value, and as part of a remote that has no URL. */
int git_entry_repositories(const struct git_version *version, const struct git_entry *entry, struct strv *paths);

/* Like strcmp(), for whole settings and for their values alone. */
int git_entry_compare(const struct git_entry *a, const struct git_entry *b);
int git_entry_compare_values(const struct git_entry *a, const struct git_entry *b);
