/* Prints the settings that hold, and where each value comes from. */
#pragma once

#include "app/options/options.h"
#include "policy/settings/settings.h"

/* With --here, both keep to what the user's file has for this project. */

/* All keys. */
int config_show(const struct arguments *arguments, struct error *error);

/* One key's value, or its entries, a line each. Returns 1 if it has no value, though not for an empty list. */
int config_get(const struct arguments *arguments, const struct key *key, struct error *error);
