/* A machine made of a list of facts, and whole policies built on it. */
#pragma once

#include "policy/paths/rules.h"
#include "policy/settings/settings.h"
#include "policy/world.h"

#define HOME "/home/u"
#define PROJECT HOME "/p"

/*
 * Starts a world whose working directory is PROJECT, and ends the one before it. Each fact is one of
 *     "/folder/"   "/file = contents"   "/link -> target"   "VARIABLE=value"   "/folder ignores case"
 *     "user lives in /folder"
 * The folders above each exist, and /tmp is a shared one. `facts` is NULL-terminated and borrowed, or NULL.
 */
struct world fake_world(const char *const *facts);

/* What the current world has been warned of, a line each. */
const char *fake_warnings(void);

/* The items, each followed by `|`, must spell `expected`. */
void check_list(const struct strv *list, const char *expected);

/* A run's policy, with the settings that it borrows from. */
struct sandbox {
    struct settings settings;
    struct policy policy;
};

#define auto_sandbox CLEANUP(sandbox_free) struct sandbox

/* Builds the policy for PROJECT in a new world, with `json` as the user's settings and /opt/stile as the program. */
void sandbox_init(struct sandbox *sandbox, const char *const *facts, const char *json);
void sandbox_free(struct sandbox *sandbox);

/* The policy must allow, or deny, `need` for each of the NULL-terminated `paths`. */
void check_allowed(const struct policy *policy, enum need need, const char *const *paths);
void check_denied(const struct policy *policy, enum need need, const char *const *paths);
