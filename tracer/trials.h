/* Tries a sandbox on a scratch project. What counts is the disk afterwards, whatever the calls returned. */
#pragma once

#include "base/json.h"
#include "policy/settings/setup.h"

/* The thorough ones are for a sandbox whose rules stile does not apply by itself. */
enum trial_depth { TRIALS_BASIC, TRIALS_THOROUGH };

struct trials {
    char *folder; /* with no link in it */
    enum trial_depth depth;
};

#define auto_trials CLEANUP(trials_remove) struct trials

/* Makes the scratch folder, and adds its rules to a setup in which nothing is writable. */
int trials_prepare(struct trials *trials, enum trial_depth depth, struct setup *setup, struct error *error);
void trials_remove(struct trials *trials);

/* For the confined process, which moves into the scratch folder. Fails only if it cannot. */
int trials_attempt(const char *folder, enum trial_depth depth);

/* Appends an object with `name`, `claim` and `ok` for each trial. Returns the first claim that is false, or NULL. */
const char *trials_judge(const struct trials *trials, json_t *checks);
