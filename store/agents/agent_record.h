/* The small JSON files that the hooks keep in the state folder, where no sandboxed command can write. */
#pragma once

#include <time.h>

#include "base/json.h"
#include "policy/world.h"

#define ONE_DAY ((time_t)86400)

/* Makes and opens the folder `name` of the hooks' own. */
int agent_folder_open(const struct world *world, const char *name);

/* Removes what has not been modified for `lifetime` seconds. */
void agent_folder_expire(int folder, time_t lifetime);

/* Adds the format's version to `record`, and puts it in place in one step. */
int agent_record_save(int folder, const char *name, json_t *record);

/* -EBADMSG for one that is damaged, or of another version. */
int agent_record_load(int folder, const char *name, json_t **ret);
