/* Puts together the file tree that an isolated command sees, in a mount namespace that still shows the host's. */
#pragma once

#include <sys/mount.h>

#include "store/sessions/session.h"
#include "supervisor/setup/setup.h"

struct view {
    struct setup *setup; /* whose policy is made to fit the tree */
    const struct session *session;
    bool owns_one_id; /* in a user namespace, where no other user's files can be copied up */
    struct error *error;
    int store;               /* the session's folder, opened in this namespace */
    int root;                /* the new tree; -1 until something is mounted at "/" */
    char *state;             /* stile's state folder */
    struct strv git_folders; /* the projects' git directories that lie outside them */
};

/* Each fills the tree of one mode, and describes its failure. */
int build_quarantine(struct view *view);
int build_container(struct view *view);

/* Describes its failure, unless it is the kernel that refuses mounts. */
int view_open(struct view *view);
void view_close(struct view *view);

/* Makes the tree the process's root, and lets go of the host's. */
int view_enter(struct view *view);

/*
 * These mount at `path` in the tree, and describe their failure. No link is followed on the way to `path`, since the
 * session may have planted it. `attributes` and `flags` are MOUNT_ATTR_* and MS_*; nosuid is implied.
 */
int view_bind(struct view *view, const char *source, const char *path, unsigned attributes);
int view_mount(struct view *view, const char *type, const char *path, unsigned long flags, const char *options);

/* Shows the host's folder `path`, with the session's changes on top. -EINVAL if it cannot lie under an overlay. */
int view_overlay(struct view *view, const char *path);

/* Whether `path` lies in a project, or in the git directory of one. */
bool view_is_project(const struct view *view, const char *path);

/* Drops each rule on writing for which `keeps` is false. Only for a policy that no thread uses yet. */
void view_sift_rules(struct view *view, bool (*keeps)(const struct view *view, const struct rule *rule));

/* Adds a rule of the mode's own. */
int view_add_rule(struct view *view, enum effect effect, enum subject subject, const char *why, const char *path);
