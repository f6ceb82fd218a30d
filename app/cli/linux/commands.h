/* The subcommands that need undo, the isolated modes or a supervisor. */
#pragma once

#include "app/cli/commands.h"

command_main cmd_diff;
command_main cmd_undo;
command_main cmd_redo;
command_main cmd_session;
command_main cmd_ps;
command_main cmd_stop;
command_main cmd_dns_reader;
