/* What the sandbox would do with a command or a path, and by which rule. Nothing is run. */
#pragma once

#include "base/json.h"
#include "policy/settings/setup.h"

#define USUAL_DEVICE_RULE "one of the usual devices, which may be opened but not changed"

struct tried_command {
    const char *line;   /* or NULL */
    char *const *words; /* in its place */
    const char *task;   /* or NULL */
};

/* Gives a new {verdict, reason, risk?}. */
int verdict_on_command(const struct setup *setup, const struct tried_command *command, json_t **ret,
                       struct error *error);

struct path_verdict {
    const char *access;
    char *path; /* with its links resolved */
    struct buf rule;
};

#define auto_path_verdict CLEANUP(path_verdict_free) struct path_verdict

void path_verdict_free(struct path_verdict *verdict);

/* A relative path starts at the working directory. */
int verdict_on_path(const struct setup *setup, const char *given, struct path_verdict *verdict);

/* "read-write", "read-only" or "hidden". */
const char *access_to(const struct setup *setup, const char *path);
