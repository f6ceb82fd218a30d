/* A key of the settings as JSON Schema, which the manual reads too. */
#pragma once

#include "base/json.h"
#include "policy/settings/settings.h"

/* A new object, or NULL. */
json_t *key_schema(const struct key *key);
