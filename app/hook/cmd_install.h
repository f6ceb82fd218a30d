/* stile hook install and stile hook uninstall. */
#pragma once

#include "app/hook/agent.h"
#include "app/options/options.h"

int cmd_hook_install(const struct agent *agent, const struct arguments *arguments, struct error *error);
int cmd_hook_uninstall(const struct agent *agent, struct error *error);
