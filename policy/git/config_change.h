/* Judges a new version of one of git's configuration files by its content. */
#pragma once

#include "base/buf.h"
#include "policy/git/config.h"

struct git_config_change {
    const struct buf *before, *after;
    bool may_be_bare;
    void *context;
    /*
     * Each local repository that only `after` names, and each new core.worktree, as it is written: it may be relative
     * or start with `~`. NULL stands for a function that says no.
     */
    bool (*is_harmless_repository)(void *context, const char *path);
    bool (*is_harmless_work_tree)(void *context, const char *path);
    /* The absolute path of the repository's common git directory. If NULL, an absolute submodule.*.gitdir is refused.
     */
    const char *git_dir;
};

enum git_config_verdict {
    GIT_CONFIG_NEEDS_ANSWER,
    GIT_CONFIG_HARMLESS,
    GIT_CONFIG_SAME, /* the same settings in the same order, whatever the layout and the comments */
};

/*
 * For GIT_CONFIG_NEEDS_ANSWER, a clause is appended to `why` that names the first key at fault, but never its value.
 * The key is not escaped.
 */
enum git_config_verdict git_config_judge(const struct git_config_change *change, struct buf *why);

/*
 * If `setting` names a repository to fetch from or push to by a local path or a file:// URL, that path as it is
 * written. Else NULL. `all` tells the names of remotes from paths.
 */
const char *git_setting_local_repository(const struct git_settings *all, const struct git_setting *setting);
