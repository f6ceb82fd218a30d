/* Makes a session's changes on the host. */
#pragma once

#include "policy/paths/rules.h"
#include "store/sessions/changes.h"

struct apply_request {
    struct session *session;     /* locked and loaded */
    const struct policy *policy; /* of local mode in the session's projects, which says what is protected */
    const struct strv *named;    /* absolute paths; all changes if there are none */
    bool force;                  /* also where the host has changed */
};

enum apply_note_kind {
    APPLY_LEFT_OUT, /* `rule` protects it */
    APPLY_CONFLICT, /* it has changed on the host */
    APPLY_FAILED,
};

/* Its path is borrowed from the changes or the policy. */
struct apply_note {
    enum apply_note_kind kind;
    const char *path;
    const struct rule *rule;
    int failure;
};

struct apply_result {
    struct apply_note *notes;
    size_t note_count;
    bool has_conflicts; /* then nothing was changed */
    bool has_begun, has_failures;
};

#define auto_apply_result CLEANUP(apply_result_free) struct apply_result

/* The rule that protects the change's path, or NULL. Such a change is applied only if it is named. */
const struct rule *protection_of_change(const struct policy *policy, const struct session_change *change);

/* Whether the request covers the change, and does not leave it out. */
bool apply_would_make(const struct apply_request *request, const struct session_change *change);

/* `result` starts zeroed, and says what was done even after a failure. */
int session_apply(const struct apply_request *request, const struct session_changes *changes,
                  struct apply_result *result, struct error *error);
void apply_result_free(struct apply_result *result);
