/* stile mcp: one loop that waits for the client and for every call at once. */
#pragma once

#include "app/options/options.h"

command_main cmd_mcp;
