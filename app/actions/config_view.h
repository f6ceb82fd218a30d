/* The settings that hold, and where each value comes from. */
#pragma once

#include "base/json.h"
#include "policy/settings/setup.h"

struct config_view {
    struct setup setup;
    const char *project; /* the run's, or NULL */
    bool is_here_only;   /* keep to what the user's file has for that project */
    json_t *saved;       /* the user's file */
    char *file;
};

#define auto_config_view CLEANUP(config_view_free) struct config_view

void config_view_free(struct config_view *view);

/* Fills in the rest of a view whose `setup` is loaded. */
int config_view_read_file(struct config_view *view, struct error *error);

/* A new {value, source}. That of a list also has `entries`, with the same two for each. */
json_t *config_describe_key(const struct config_view *view, const struct key *key);

/* The entries of a KEY_LIST; NULL for any other key. */
const struct entries *config_entries(const struct settings *settings, const struct key *key);

/* Appends a string as it is, and anything else as JSON. */
void config_spell_value(struct buf *out, const json_t *value);
