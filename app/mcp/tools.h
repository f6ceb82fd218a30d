/* The table of tools: what the model is told of each, and the stile command that a call becomes. */
#pragma once

#include "app/mcp/child.h"
#include "app/mcp/scope.h"
#include "base/json.h"

/* What a call is to start. */
struct tool_command {
    struct strv argv;
    struct child_options options;
    char *report; /* where a run leaves its report; NULL for the other tools */
};

struct mcp_tool;

/* The result of tools/list. */
json_t *tools_list(void);

/* NULL also for a tool that this platform lacks. */
const struct mcp_tool *tool_find(const char *name);

/* Checks the model's `arguments`, which may be NULL. `elicits` says that the client can ask its user. */
int tool_make_command(const struct mcp_tool *tool, const struct scope *scope, json_t *arguments, bool elicits,
                      struct tool_command *command, struct error *error);

void tool_command_free(struct tool_command *command);
