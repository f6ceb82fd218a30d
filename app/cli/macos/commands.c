/* macOS has neither undo nor the isolated modes. */
#include "app/cli/commands.h"

const struct system_command system_commands[] = { { 0 } };
