/* One change to the JSON of a settings file. It knows every place where a file can hold a key. */
#pragma once

#include "base/json.h"
#include "policy/world.h"

enum edit_action {
    EDIT_SET,
    EDIT_ADD,    /* to a list, unless it is there */
    EDIT_REMOVE, /* the value, or without one the whole key */
};

struct settings_edit {
    enum edit_action action;
    const char *key;
    json_t *value;
    const char *project; /* whose section is changed; NULL for the file's own keys */
    const json_t *was;   /* for save_edit(): what the key has to be still, JSON's null for nothing; or NULL */
    bool may_mend;       /* likewise: the value has been checked, so a file that is wrong already may stay so */
};

/* Returns 1, or 0 if there was nothing to change. -EINVAL if the key, or what holds it, has the wrong type. */
int settings_edit_apply(const struct world *world, json_t *root, const struct settings_edit *edit);

/* What the file has for `key`, as a new reference, or NULL. `project` is as above. */
json_t *settings_stored_value(const struct world *world, json_t *root, const char *project, const char *key);

/* Whether two entries of the list `key` say the same, however they are quoted or abbreviated. */
bool settings_entries_agree(const struct world *world, const char *key, const char *a, const char *b);
