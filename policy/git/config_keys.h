/* The settings of git that are known to be harmless, and the values with which they are. */
#pragma once

#include <stdbool.h>

enum git_value_kind {
    GIT_VALUE_UNLISTED,
    GIT_VALUE_WORDS,      /* booleans, numbers, colours, dates and keywords */
    GIT_VALUE_CHOICE,     /* one of a few words */
    GIT_VALUE_LINE,       /* text that is only shown, stored or matched */
    GIT_VALUE_TEXT,       /* the same, with tabs and newlines */
    GIT_VALUE_NAME,       /* a ref, a refspec or the like, which may become an argument of git */
    GIT_VALUE_URL,        /* a repository that is only cloned */
    GIT_VALUE_REMOTE_URL, /* a repository to fetch from or push to */
    GIT_VALUE_REMOTE,     /* the same, or the name of a remote, or "." */
    GIT_VALUE_MODULE_DIR, /* the git directory of a submodule; see git_module_dir_is_harmless() */
    GIT_VALUE_BARE,       /* a boolean, which the caller has to judge if it is true */
    GIT_VALUE_WORK_TREE,  /* a path, which the caller has to judge */
};

/* `key` is spelled as in struct git_setting. */
enum git_value_kind git_key_kind(const char *key);

/* False for an unlisted key. `value` may be NULL. */
bool git_value_is_harmless(const char *key, const char *value);

/* Whether a submodule.NAME.gitdir is where git itself would put it. It may be absolute only if `git_dir` is given. */
bool git_module_dir_is_harmless(const char *value, const char *git_dir);

/* Whether `key` is SECTION.SUBSECTION.NAME, with any subsection and name. */
bool git_key_is_below(const char *key, const char *section);

/* A newly allocated copy of the subsection of a key that has one. NULL without memory. */
char *git_key_subsection(const char *key);

/* Whether the setting gives a remote its URL. Without one, git takes the name of a remote for its URL. */
bool git_setting_defines_remote(const char *key, const char *value);

/* The local repository that a value names, or NULL. For GIT_VALUE_REMOTE, a remote of that name goes first. */
const char *git_value_local_path(enum git_value_kind kind, const char *value);
