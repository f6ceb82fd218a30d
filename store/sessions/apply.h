/* Makes a session's changes on the host. */
#pragma once

#include "policy/paths/rules.h"
#include "store/sessions/changes.h"

struct application {
    struct session *session;     /* locked and loaded */
    const struct policy *policy; /* of local mode in the session's projects, which says what is protected */
    const struct strv *named;    /* absolute paths; all changes if there are none */
    bool *has_begun;             /* is set once a change is tried */
    bool force;                  /* also where the host has changed */
};

/* Changes nothing if a chosen path conflicts. Returns 0, or 1 after saying what was refused or has failed. */
int apply_changes(const struct application *application, const struct changes *changes, struct error *error);
