/*
 * A session's folder, sessions/NAME in the state folder:
 *
 *     session.json                  version, mode, projects, sharesProject, created, applied
 *     layers/HASH/{path,upper,work} one overlay: a link that names the host's folder, and the changes to it
 *     home, tmp, var-tmp            a container's own folders
 *     loans/HASH/{path,target}      see loans.h
 *     stand-ins                     the paths of the stand-ins for other work trees
 *     live                          see live_locks.h
 */
#pragma once

#include <stdint.h>
#include <time.h>

#include "base/error.h"
#include "base/json.h"
#include "policy/world.h"

struct session {
    char *path; /* with no link in it; NULL until the session is open */
    int folder; /* which also carries the lock */
    json_t *record;
    int64_t newest_baseline; /* of those that this process has set */
};

#define auto_session CLEANUP(session_close) struct session

/* The folder of all sessions, newly allocated, or NULL. */
char *sessions_path(const struct world *world);

/* Appends the names in that folder, sorted. */
int session_list_names(const struct world *world, struct strv *names);

/* Opens a session's folder. -EINVAL for a bad name, -ENOENT if there is none and `create` is false. */
int session_open(struct session *session, const struct world *world, const char *name, bool create,
                 struct error *error);
void session_close(struct session *session);
const char *session_name(const struct session *session);

/*
 * -EWOULDBLOCK while another process has it, unless both share it; -ESTALE if it has been removed. Forked children have
 * the lock too.
 */
int session_lock(const struct session *session, bool is_shared);

/* For a forked child that has closed its descriptors: opens the folder anew, and waits until nobody has the lock. */
int session_await_idle(struct session *session);

/* Reads the record. -ENOENT if no run has written one. */
int session_load(struct session *session, struct error *error);

/* What a loaded record says. */
const char *session_mode(const struct session *session);
bool session_shares_project(const struct session *session);
time_t session_created(const struct session *session);
int session_projects(const struct session *session, struct strv *projects);

/* What a session keeps of its first run. */
struct session_terms {
    const char *mode;
    const struct strv *projects;
    bool shares_project;
};

/* Writes the first record, or checks that the one that is there has these terms. */
int session_claim(struct session *session, struct session_terms terms, struct error *error);
int session_save(const struct session *session);

/* The time, in nanoseconds, after which a change to the host's `path` is one that the session does not know. */
int64_t session_baseline(const struct session *session, const char *path);

/* Whether the session has put `path` on the host, and not removed it since. */
bool session_has_applied(const struct session *session, const char *path);
void session_note_applied(struct session *session, const char *path, bool removed);

/* Files are stamped by a clock that lags by up to a tick. After this, no change can seem older than a baseline. */
void session_outwait_baselines(const struct session *session);

/* The folder of the layer over `path`, relative to the session's. Newly allocated, or NULL. */
char *session_layer_name(const char *path);

/* Appends the host's folders that the session has layers over, sorted. */
int session_layers(const struct session *session, struct strv *paths);

/* For a session that is locked. */
int session_remove(const struct session *session);
