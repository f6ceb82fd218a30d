/* Changes one thing in the user's settings file: atomically, one process at a time, and keeping the rest. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "policy/grant.h"
#include "policy/world.h"
#include "supervisor/setup/settings_edit.h"

/* Returns 1, or 0 if there was nothing to change. The file is then left as it is. */
int save_edit(const struct world *world, const struct settings_edit *edit, struct error *error);

/* Appends to the list at `key`, unless it is there. */
int save_entry(const struct world *world, const char *key, const char *text, struct error *error);

/* The same for `project` alone. */
int save_project_entry(const struct world *world, const char *project, const char *key, const char *text,
                       struct error *error);

/* Sets `key` to true. */
int save_switch(const struct world *world, const char *key, struct error *error);

/* Sets `key` to `value`: for `project` alone, or for all if that is NULL. */
int save_value(const struct world *world, const char *project, const char *key, json_t *value, struct error *error);

/* Adds a grant that the settings can hold: any but GRANT_READ and those of `net`. GRANT_GIT's path is its project. */
int save_grant(const struct world *world, const struct grant *grant, struct error *error);

/* The JSON of that file, which need not hold valid settings. An empty object if there is none. */
int saved_settings_read(const struct world *world, json_t **ret_root, struct error *error);
