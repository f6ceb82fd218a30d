/* The small JSON files that the hooks keep in the state folder, where no sandboxed command can write. */
#pragma once

#include "base/json.h"
#include "policy/world.h"

enum agent_folder {
    AGENT_FOLDER_APPROVALS,
    AGENT_FOLDER_CONVERSATIONS,
    AGENT_FOLDER_CWDS,
    AGENT_FOLDER_EDITS,
    AGENT_FOLDER_GIT,
    AGENT_FOLDER_HOSTS,
};

/* Makes and opens it. */
int agent_folder_open(const struct world *world, enum agent_folder which);

/* Newly allocated, or NULL. */
char *agent_folder_path(const struct world *world, enum agent_folder which);

/* Removes from that open folder what has outlived its use. */
void agent_folder_expire(int folder, enum agent_folder which);

/* The same for all of them, as no further hook may come to do it. */
void agent_folders_expire(const struct world *world);

/* Adds the format's version to `record`, and puts it in place in one step. */
int agent_record_save(int folder, const char *name, json_t *record);

/* -EBADMSG for one that is damaged, or of another version. */
int agent_record_load(int folder, const char *name, json_t **ret);
