/* Changes one thing in the user's settings file: atomically, one process at a time, and keeping the rest. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "policy/grant.h"
#include "policy/world.h"

/* Appends to the list at `key`, unless it is there. */
int save_entry(const struct world *world, const char *key, const char *text, struct error *error);

/* Takes every `text` out of the list at `key`. */
int save_removal(const struct world *world, const char *key, const char *text, struct error *error);

/* Sets `key` to true. */
int save_switch(const struct world *world, const char *key, struct error *error);

/* Sets `key` to `value`: for `project` alone, or for all if that is NULL. */
int save_value(const struct world *world, const char *project, const char *key, json_t *value, struct error *error);

/* Adds a grant that the settings can hold: any but GRANT_READ and the network's. GRANT_GIT's path is its project. */
int save_grant(const struct world *world, const struct grant *grant, struct error *error);
