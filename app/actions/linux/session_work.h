/* Lists, compares and applies the sessions of the isolated modes. */
#pragma once

#include "app/actions/linux/comparison.h"
#include "policy/settings/setup.h"
#include "store/sessions/apply.h"

/* Gives a new list of {name, mode, created, projects?, sharesProject?}. */
int sessions_describe(const struct world *world, json_t **ret, struct error *error);

/* Locks an open session, to change it. */
int session_take(const struct session *session, struct error *error);

/* Loads an open session, and finds its changes. */
int session_load_changes(struct session *session, struct session_changes *changes, struct error *error);

/* What is protected is judged by a loaded session's projects and their settings, whatever the working directory. */
int session_load_setup(struct setup *setup, const struct session *session, struct error *error);

/* Appends the absolute forms of paths that the user has typed. `paths` ends with NULL. */
int session_resolve_paths(const struct world *world, char *const *paths, struct strv *named, struct error *error);

/* "added", "deleted" or "modified". */
const char *session_change_kind(const struct session_change *change);

static inline bool session_change_is_of_folder(const struct session_change *change)
{
    return S_ISDIR(change->after) || (!change->after && S_ISDIR(change->before));
}

/* A new {change, path, conflict}. */
json_t *session_change_to_json(const struct session_change *change);

/* Does nothing unless one side is a regular file. `shown` names it in the header. */
int session_compare(struct comparison *comparison, const struct session *session, const struct session_change *change,
                    const char *shown);

/* It starts zeroed. */
struct apply_order {
    struct session_changes changes;
    struct setup setup;
    struct strv named;
    struct apply_request request;
};

#define auto_apply_order CLEANUP(apply_order_free) struct apply_order

void apply_order_free(struct apply_order *order);

/* Changes nothing. `paths` ends with NULL, and is empty for all. */
int apply_order_prepare(struct apply_order *order, struct session *session, char *const *paths, struct error *error);

/*
 * For a session that was taken before that. Gives a notice for what it leaves out, and returns the exit status of
 * `stile session apply`, or -errno.
 */
int apply_order_serve(struct apply_order *order, bool force, struct error *error);
