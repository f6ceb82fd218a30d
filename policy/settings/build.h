/* Puts a run's file policy together from the defaults and the settings. */
#pragma once

#include "policy/paths/rules.h"
#include "policy/settings/settings.h"
#include "policy/world.h"

/*
 * Fills a policy whose projects are set. `own_files` are stile's program and the settings files that it was given.
 * The rules borrow from `settings`.
 */
int policy_build(struct policy *policy, const struct world *world, const struct settings *settings,
                 const struct strv *own_files, struct error *error);
