/* Turns an agent's shell line into one that runs it under stile, and says what the user is to be asked first. */
#pragma once

#include "app/hook/tool_call.h"

/* The reply for the agent. Any failure means that the command is to be blocked. */
int rewrite_tool_call(const struct tool_call *call, json_t **ret, struct error *error);
