/* What the hook does at each of an agent's events. */
#pragma once

#include "app/hook/tool_call.h"

/* Gives the reply for the agent; see replies.h. Before a tool, any failure means that the tool is to be blocked. */
int answer_event(struct tool_call *call, const struct world *world, json_t **ret_reply, struct error *error);

/* "stile: " and the text, fit for the agent's screen. A new string, or NULL. */
json_t *message_for_agent(const char *text);
