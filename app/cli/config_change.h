/* What `stile config` and `stile allow` do to the user's settings, and what they say of it. */
#pragma once

#include "app/options/options.h"
#include "policy/settings/setup.h"
#include "supervisor/setup/settings_edit.h"

/* The project that --here or --project means, or NULL without them. It is borrowed from `setup`. */
int config_choose_project(const struct setup *setup, const struct arguments *arguments, const char **ret,
                          struct error *error);

/* `text` is the value as it was typed. Without one, EDIT_REMOVE takes out the whole key. */
int config_change(const struct arguments *arguments, enum edit_action action, const char *name, const char *text,
                  struct error *error);
