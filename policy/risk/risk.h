/* Tells high-risk commands by their words alone. What depends on the disk or on their origin is left to the caller. */
#pragma once

#include <stdbool.h>

#include "base/strv.h"
#include "policy/settings/settings.h"

enum risk_depth {
    /* At an exec. A wrapper that will exec its command here (env, xargs, sh -c) is harmless: that exec is seen next. */
    RISK_AT_EXEC,
    /* Ahead of time: looks through every wrapper and into shell lines. */
    RISK_AHEAD,
};

enum risk_targets {
    TARGETS_NONE,     /* it names no local files, or more than its words show */
    TARGETS_REMOVED,  /* each goes with all that is in it */
    TARGETS_SEARCHED, /* some of what is in them goes: find -delete, rsync --delete */
    TARGETS_CHANGED,  /* chmod -R, chown -R */
};

struct risk {
    /* NULL for a command that is not risky, else one of: removal, git, disk, permissions, system, processes, container,
     * database, cloud, publish, user. */
    const char *kind;
    const char *reason;  /* completes "it ...", as in "removes folders with all that is in them" */
    struct strv command; /* the risky command itself, without its wrappers */
    enum risk_targets effect;
    struct strv targets; /* as they were written: absolute, or relative to the command's working directory */
};

#define auto_risk CLEANUP(risk_free) struct risk

/* Judges `argv`. `ask` and `run` are the user's risk.ask and risk.run. Returns 0 or -ENOMEM. */
int risk_judge(char *const *argv, enum risk_depth depth, const struct entries *ask, const struct entries *run,
               struct risk *ret);
void risk_free(struct risk *risk);

/* Whether `argv` only passes on what it was given: a wrapper, find, or a shell that runs no script file. */
bool risk_is_go_between(char *const *argv);
