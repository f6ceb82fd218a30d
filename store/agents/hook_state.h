/* What the hooks keep in the state folder, where no sandboxed command can write. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "policy/world.h"

#define TOKEN_SIZE 33

/* Appends the projects that were pinned for an agent's session. Returns 1, 0 if it has no pin, or -errno. */
int pinned_projects_load(const struct world *world, const char *session, struct strv *projects);
int pinned_projects_save(const struct world *world, const char *session, const struct strv *projects);

/* Stores what the user is about to be asked. Only the command that the agent runs after a yes holds the token. */
int ticket_issue(const struct world *world, json_t *ticket, char token[TOKEN_SIZE]);

/* Takes a ticket out, so that it is good once. -ENOENT if there is none, or it is too old. */
int ticket_redeem(const struct world *world, const char *token, json_t **ret);

/* A new name for the file through which a line tells the agent's shell where it ended. */
int cwd_file_name(const struct world *world, char **ret);
