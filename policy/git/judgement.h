/* One update on its way through updates.c and copies.c. */
#pragma once

#include "policy/git/updates.h"

#define MAX_COMPARED (16 << 20)

struct judgement {
    struct policy *policy;
    const struct world *world;
    const struct guarded_update *update;
    char *folder;                    /* that holds the file */
    struct strv remotes, work_trees; /* the local ones that were found harmless, and have to stay so */
};

/*
 * Where `path` leads from `folder`, or NULL if a command could change that other than at the folders above the result:
 * through a link that it can replace, or a folder that the path leaves again.
 */
char *resolve_firmly(const struct judgement *judgement, const char *folder, const char *path);

bool is_as_in_main_work_tree(const struct judgement *judgement);
bool is_from_template(const struct judgement *judgement);
