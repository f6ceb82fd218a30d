/* The changes that the supervisor makes itself, to install what it has judged or to take a git command back. */
#pragma once

#include "supervisor/guard/git_invocations.h"

/* They are recorded and logged like the command's own. */
struct own_editor {
    struct editor editor;
    struct guard *guard;
    struct git_member author; /* borrowed; with an invocation, they count among its changes */
    struct path_opener opener;
    struct number_map writers;
};

#define auto_own_editor CLEANUP(own_editor_free) struct own_editor

void own_editor_init(struct own_editor *own, struct guard *guard, struct git_member author);
void own_editor_free(struct own_editor *own);

/* Whether a command's change would reach a file that the supervisor has not finished. */
bool touches_unfinished_file(const struct change *change);
