/* The subcommands for agents' hooks. */
#pragma once

#include "app/options/options.h"

command_main cmd_hook;

/* stile run --agent: the command that a hook puts in place of the agent's own. */
command_main cmd_run_for_agent;

/* What an agent starts in place of its shell, by way of a script: see generated_files.h. */
command_main cmd_agent_shell;
