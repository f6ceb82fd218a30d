/* Judges new contents for a file that is protected because of what git, an editor or an agent would run from it. */
#pragma once

#include "policy/paths/rules.h"
#include "policy/world.h"

enum guarded_kind {
    GUARDED_NONE, /* its contents make no difference: it stays read-only */
    GUARDED_CONFIG,
    GUARDED_COMMONDIR,
    GUARDED_GITDIR,
    GUARDED_POINTER,
    GUARDED_HOOK,          /* in a git directory */
    GUARDED_OTHER_CONTROL, /* likewise */
    GUARDED_TRACKED,       /* in a work tree: hooks, included files, and the settings of editors and agents */
};

/* What a linked work tree's `commondir` always holds. */
#define USUAL_COMMONDIR "../..\n"

/* For a path that `ruling` refuses. */
enum guarded_kind guarded_kind_of(const struct ruling *ruling, const char *path);

struct guarded_update {
    const char *path;
    enum guarded_kind kind;
    const struct rule *rule;
    const struct buf *before, *after; /* the first is empty for a new file */
    bool is_link;                     /* `after` is its target */
};

enum update_verdict {
    UPDATE_NEEDS_ANSWER,
    UPDATE_IS_HARMLESS,
    UPDATE_CHANGES_NOTHING, /* but for the layout */
};

/*
 * For UPDATE_NEEDS_ANSWER, a clause may be appended to `why`. Each local repository and work tree that a harmless
 * configuration now names is protected in `policy`, as it would be at the start of a run.
 */
enum update_verdict judge_guarded_update(struct policy *policy, const struct world *world,
                                         const struct guarded_update *update, struct buf *why);

/* Whether it is one of the files that husky writes anew at each install, or a folder for them. */
bool is_husky_wrapper(const struct ruling *ruling, const char *path);
