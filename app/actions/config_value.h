/* Turns a value as it is typed, for `stile config` or in the page, into what the settings file holds. */
#pragma once

#include "base/json.h"
#include "policy/settings/setup.h"

struct typed_value {
    const struct setup *setup; /* with its projects */
    const struct key *key;
    const char *project; /* that the value is for, or NULL for all */
    const char *text;
};

/* Finds a key by its dotted name, or names the nearest. */
int config_find_key(const char *name, const struct key **ret, struct error *error);

/*
 * The value or, for a list, one entry. A relative path starts at the working directory, and becomes one that names the
 * same place in the file. Nothing but the form is checked.
 */
int config_value_read(const struct typed_value *typed, json_t **ret, struct error *error);

/* Refuses what the settings cannot take, and what would stop every run. Sets the key in `wanted`. */
int config_value_check(const struct typed_value *typed, const json_t *value, struct settings *wanted,
                       struct error *error);

/* Whether the key's values name files. */
bool config_key_takes_paths(const struct key *key);

/* Whether the text is a path that config_value_read() starts at the working directory. */
bool config_value_is_relative(const struct typed_value *typed);
