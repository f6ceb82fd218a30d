/* The table of tools: what the model is told of each, and the stile command that a call becomes. */
#pragma once

#include "app/mcp/child.h"
#include "app/mcp/scope.h"
#include "base/json.h"

/* What a call is to start. */
struct order {
    struct strv argv;
    struct child_manner manner;
    char *report; /* where a run leaves its report; NULL for the other tools */
};

struct tool;

/* The result of tools/list. */
json_t *tools_list(void);

/* NULL also for a tool that this platform lacks. */
const struct tool *tool_find(const char *name);

/* Checks the model's `arguments`, which may be NULL. `elicits` says that the client can ask its user. */
int tool_order(const struct tool *tool, const struct scope *scope, json_t *arguments, bool elicits, struct order *order,
               struct error *error);

void order_free(struct order *order);
