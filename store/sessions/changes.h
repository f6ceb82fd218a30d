/* How a session's layers differ from the host. */
#pragma once

#include <sys/stat.h>

#include "store/sessions/session.h"

/* A path that changes its kind is two changes: a removal, and then an addition. */
struct session_change {
    char *path;           /* on the host */
    char *upper;          /* relative to the session's folder; NULL for a removal */
    mode_t before, after; /* 0 for none */
    uid_t owner;          /* in the session */
    gid_t group;
    bool reowned;   /* the host's has another owner or group, and root is asking */
    bool conflicts; /* the host's has changed since the session's baseline */
};

/* In the order in which they can be made: a folder is added before its entries, and removed after them. */
struct session_changes {
    struct session_change *items;
    size_t count;
};

#define auto_session_changes CLEANUP(session_changes_free) struct session_changes

/* For a session whose record is loaded. */
int session_changes_find(struct session_changes *changes, const struct session *session, struct error *error);
void session_changes_free(struct session_changes *changes);

/* Takes out of a locked session's layers what the host has too, so that the session follows the host there again. */
int session_changes_drop_settled(const struct session *session, struct error *error);
