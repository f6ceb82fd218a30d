/* Puts together the file tree that an isolated command sees, in a mount namespace that still shows the host's. */
#pragma once

#include <sys/mount.h>

#include "policy/settings/setup.h"
#include "supervisor/isolate/keeper.h"

struct mount_tree {
    const struct setup *setup;
    struct policy *policy; /* the setup's, which is made to fit the tree */
    const struct session *session;
    const struct keeper *keeper; /* NULL for a session that no other run can join */
    bool owns_one_id;            /* in a user namespace, where no other user's files can be copied up */
    struct error *error;
    int store;               /* the session's folder, opened in this namespace */
    int root;                /* the new tree; -1 until something is mounted at "/" */
    char *state;             /* stile's state folder */
    struct strv git_folders; /* the projects' git directories that lie outside them */
    struct strv lent;        /* real paths; see lend.h */
    struct strv lent_links;  /* those on the way to them, as the user named them */
};

/* Each fills the tree of one mode, and describes its failure. */
int build_quarantine(struct mount_tree *tree);
int build_container(struct mount_tree *tree);

/* Describes its failure, unless it is the kernel that refuses mounts. */
int mount_tree_open(struct mount_tree *tree);
void mount_tree_close(struct mount_tree *tree);

/* Makes the tree the process's root, and lets go of the host's. */
int mount_tree_enter(struct mount_tree *tree);

/*
 * These mount at `path` in the tree, and describe their failure. No link is followed on the way to `path`, since the
 * session may have planted it. `attributes` and `flags` are MOUNT_ATTR_* and MS_*; nosuid is implied.
 */
int mount_tree_bind(struct mount_tree *tree, const char *source, const char *path, unsigned attributes);
int mount_tree_mount(struct mount_tree *tree, const char *type, const char *path, unsigned long flags,
                     const char *options);

/* Mounts a tmpfs that everybody may write to, and that the session's live runs share under `name`. */
int mount_tree_share_memory(struct mount_tree *tree, const char *name, const char *path);

/* Each makes the folders above `path` too, and describes its failure. */
int mount_tree_make_folder(struct mount_tree *tree, const char *path);
int mount_tree_make_file(struct mount_tree *tree, const char *path, const char *text);
int mount_tree_make_link(struct mount_tree *tree, const char *path, const char *target);

/* Shows what `source` leads to, if anything, read-only. It makes the mount point. */
int mount_tree_show(struct mount_tree *tree, const char *source, const char *path);

/* Shows a link to `target`, which no other run can change. Its mount point is such a link too. Describes no failure. */
int mount_tree_show_link(struct mount_tree *tree, const char *path, const char *target);

/* Puts the real projects and their git directories in place, at mount points that are there. */
int mount_tree_bind_projects(struct mount_tree *tree);

/* Shows the host's folder `path`, with the session's changes on top. -EINVAL if it cannot lie under an overlay. */
int mount_tree_overlay(struct mount_tree *tree, const char *path);

/* Whether `path` lies in a project, or in the git directory of one. */
bool mount_tree_is_project(const struct mount_tree *tree, const char *path);

/* Drops each rule on writing for which `keeps` is false. Only for a policy that no thread uses yet. */
void mount_tree_sift_rules(struct mount_tree *tree,
                           bool (*keeps)(const struct mount_tree *tree, const struct rule *rule));

/* Adds a rule of the mode's own. */
int mount_tree_add_rule(struct mount_tree *tree, enum effect effect, enum subject subject, const char *why,
                        const char *path);
