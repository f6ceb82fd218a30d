/* Reads the layers of settings and builds the policy that a subcommand works with. */
#pragma once

#include "policy/paths/rules.h"
#include "policy/settings/settings.h"
#include "policy/world.h"
#include "app/options/options.h"

struct setup {
    struct world world;
    struct settings settings;
    struct policy policy;
    bool agent_loads_env_file; /* set before loading; see distrust_added_variables() */
    bool helpers_off;          /* in an isolated mode whose libraries the supervisor cannot trust */
};

#define auto_setup CLEANUP(setup_free) struct setup

/* The user's file, then each --policy, then the options, then what each project's own file tightens. */
int setup_load(struct setup *setup, const struct arguments *arguments, struct error *error);

/* Only the projects. No settings are read, as a mistake in them must not stand in the way of a recovery. */
int setup_for_history(struct setup *setup, const struct arguments *arguments, struct error *error);

/* No settings but the options, no questions, and nothing writable. */
int setup_closed(struct setup *setup, const struct arguments *arguments, struct error *error);

/* Whether a sandboxed command could change what a path leads to. True for a relative one. */
bool sandbox_can_write(const struct setup *setup, const char *path);

void setup_free(struct setup *setup);
