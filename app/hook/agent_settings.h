/* Reads all the settings files that an agent reads. */
#pragma once

#include "app/hook/agent.h"
#include "policy/world.h"

enum settings_owner {
    OWNER_PROJECT, /* it may have come with a clone */
    OWNER_USER,
    OWNER_ADMINISTRATOR,
};

struct agent_file {
    char *path;
    enum settings_owner owner;
    char *text;    /* of a TOML file only an outline, in which `a.b = "c" # d` is "\na\nb=c" */
    json_t *root;  /* NULL if it cannot be read as JSON */
    char *failure; /* which this then describes */
};

/* Those that exist, the administrator's first. */
struct agent_settings {
    struct agent_file *files;
    size_t count;
};

#define auto_agent_settings CLEANUP(agent_settings_free) struct agent_settings

/* For an agent that was started in `starts`, within `projects`. */
int agent_settings_read(struct agent_settings *settings, const struct agent *agent, const struct world *world,
                        const struct strv *starts, const struct strv *projects, struct error *error);
void agent_settings_free(struct agent_settings *settings);

/* The one at that path, or NULL. */
const struct agent_file *agent_settings_find(const struct agent_settings *settings, const char *path);

/* The value at a dotted key, or NULL. */
json_t *json_at(const json_t *root, const char *key);
