/* The subcommands that need undo or the isolated modes. */
#pragma once

#include "app/cli/commands.h"

command_main cmd_diff;
command_main cmd_undo;
command_main cmd_redo;
command_main cmd_session;
