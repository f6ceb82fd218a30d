/* All that a subcommand judges by: the machine, the settings, and the policy that is built from the two. */
#pragma once

#include "policy/paths/rules.h"
#include "policy/settings/settings.h"
#include "policy/world.h"

/* Once it is loaded, only its policy changes: by a grant, or to fit an isolated mode's file tree. */
struct setup {
    struct world world;
    struct settings settings;
    struct policy policy;
    bool helpers_off;    /* in an isolated mode whose libraries the supervisor cannot trust */
    bool lacks_settings; /* the user's could not be read, so the default limits may not be theirs */
};

#define auto_setup CLEANUP(setup_free) struct setup

void setup_free(struct setup *setup);

/* Of an isolated mode. */
static inline const char *mode_name(int mode)
{
    return mode == MODE_CONTAINER ? "container" : "quarantine";
}

/* Whether the run works on its session's copy of the project. */
static inline bool settings_copy_project(const struct settings *settings)
{
    return settings->mode == MODE_CONTAINER && !settings->shares_project;
}

/* Whether a sandboxed command could change what a path leads to. True for a relative one. */
bool sandbox_can_write(const struct setup *setup, const char *path);
