/*
 * The seam between the portable supervisor and a system's sandbox. Meson picks the files that define `platform`,
 * run_command(), inside_sandbox() and the functions of doctor.h.
 */
#pragma once

#include "base/error.h"
#include "policy/settings/settings.h"
#include "policy/world.h"

enum ability {
    ABLE_TO_SEE_EXECS = 1 << 0,   /* and so to ask about a high-risk command when it starts, at any depth */
    ABLE_TO_SEE_DENIALS = 1 << 1, /* and so to name them */
    ABLE_TO_PAUSE = 1 << 2,
    ABLE_TO_AUDIT = 1 << 3,
    ABLE_TO_UNWIND = 1 << 4,
    ABLE_TO_ISOLATE = 1 << 5,
    ABLE_TO_CHOOSE_BACKEND = 1 << 6,
    ABLE_TO_UNDO = 1 << 7,
    ABLE_TO_DO_ALL = (1 << 8) - 1,
};

struct platform {
    const char *name;
    enum system system;
    unsigned abilities;
    /* Appends the paths of stile's helper programs, which no run may write. Optional. */
    int (*helper_paths)(struct strv *paths);
    /* Takes a call that stile makes to itself, and returns its status; -1 for any other call. Optional. */
    int (*intercept)(char **argv);
    /* Whether every run may open this device for writing. */
    bool (*is_usual_device)(const char *path);
    const char *const *usual_devices; /* those with a fixed name, ended by NULL */
};

extern const struct platform platform;

static inline bool platform_is(enum ability ability)
{
    return platform.abilities & ability;
}

/* Fails, with the option's name, if the settings ask for something that the platform cannot do. */
int platform_admit(const struct settings *settings, struct error *error);

/* The failure for a command or an option that the platform lacks. */
int platform_refuse(const char *name, struct error *error);
