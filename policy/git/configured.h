/* The rules for what git's configuration names: included files, hooks, and repositories that a push runs hooks in. */
#pragma once

#include "policy/git/config.h"
#include "policy/paths/rules.h"

/* A repository whose rules are being added. */
struct git_site {
    struct policy *policy;
    const struct policy *reach; /* says what the sandbox can write; NULL to leave remotes alone */
    const struct world *world;
    const struct git_settings *user; /* the settings that apply to every repository */
    const char *top;                 /* of its work tree, or NULL */
    bool is_removable;               /* it is a nested repository or a submodule */
};

/* Appends the settings of the system, the user and the environment. With a `policy`, protects the files that hold them.
 */
int read_user_git_settings(const struct world *world, struct policy *policy, struct git_settings *settings);

/* For the configuration in the git directory `folder`. */
int protect_configured(const struct git_site *site, const char *folder);

/* For the user's settings, as they apply to this work tree. */
int protect_user_configured(const struct git_site *site);

/* Protects the scripts that the hooks in the git directory `folder`, or its configuration, are links to. */
int protect_link_targets(const struct git_site *site, const char *folder);

/* Keeps what makes git run code read-only in a git directory that is otherwise writable. */
int protect_git_directory(const struct git_site *site, const char *folder);

/* Keeps a work tree's `.git` from being pointed elsewhere. */
int protect_git_pointer(const struct git_site *site, const char *top);

/* A push that runs outside the sandbox runs the hooks of the repository that receives it. */
int protect_local_remote(const struct git_site *site, const char *url);

/* Appends the folders in which git looks for the repository at the local `path`. It takes the first that is valid. */
int list_local_git_directories(const char *path, struct strv *folders);

/* Whether it has a `.git`, and lacks the HEAD without which git cannot take the folder itself for a repository. */
bool is_only_work_tree(const struct world *world, const char *folder);
