/* The commands of the tools that look at past runs. */
#pragma once

#include "app/mcp/tool_request.h"

/* What the model writes for the server's own task. */
#define OWN_TASK "current"

command_maker make_log_command, make_diff_command, make_undo_command;
