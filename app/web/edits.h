/* A change to the settings as the page and a remedy spell it: {action, key, text?, project?}. */
#pragma once

#include "base/json.h"
#include "policy/settings/setup.h"

/* Checks and saves it. With a `was`, it fails with -ESTALE unless the file still has that for the key. */
int edit_save(const struct setup *setup, const json_t *given, struct error *error);

/* Whether it would change nothing in `saved`, which is the user's file. */
bool edit_is_saved(const struct setup *setup, const json_t *saved, const json_t *given);
