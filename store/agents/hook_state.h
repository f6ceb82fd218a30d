/* What a hook leaves for the command that it has let through. */
#pragma once

#include "base/os/token.h"
#include "store/agents/agent_record.h"

/* Stores what the user is about to be asked. Only the command that the agent runs after a yes holds the token. */
int ticket_issue(const struct world *world, json_t *ticket, char token[RANDOM_TOKEN_SIZE]);

/* -ENOENT if there is none, or it is too old. */
int ticket_read(const struct world *world, const char *token, json_t **ret);

int ticket_discard(const struct world *world, const char *token);

/* Reads and discards it, so that it is good once. */
int ticket_redeem(const struct world *world, const char *token, json_t **ret);

/* A new name for the file through which a line tells the agent's shell where it ended. */
int cwd_file_name(const struct world *world, char **ret);
