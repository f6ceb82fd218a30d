#include "app/cli/linux/commands.h"

const struct system_command system_commands[] = {
    { "diff", cmd_diff },
    { "undo", cmd_undo },
    { "redo", cmd_redo },
    { "session", cmd_session },
    { "ps", cmd_ps },
    { "stop", cmd_stop },
    { "dns-reader", cmd_dns_reader },
    { 0 },
};
