/* A change to the settings as the page and a remedy spell it: {action, key, text?, entry?, project?}. */
#pragma once

#include "base/json.h"
#include "policy/settings/setup.h"

/* Checks and saves it. With a `was`, it fails with -ESTALE unless the file still has that for the key. */
int edit_save(const struct setup *setup, const json_t *given, struct error *error);

/* Whether it would change nothing in `saved`, which is the user's file. */
bool edit_is_saved(const struct setup *setup, const json_t *saved, const json_t *given);

/* Points the edits of a logged remedy, if their project is gone, at `project`, where that is now. Either may be NULL.
 */
void remedy_follow_project(json_t *remedy, const char *project);
