/* The subcommands of the page. */
#pragma once

#include "app/options/options.h"
#include "base/json.h"

/* What the page needs of the hooks, which are another front end. */
struct hook_operations {
    json_t *(*list_agents)(void); /* a new list of {name, title} */
    json_t *(*check)(void);       /* a new list of {agent, file, problems}, or NULL */
    command_main *change;         /* `stile hook` */
};

command_main cmd_ui;

int cmd_ui_call(const struct hook_operations *hooks, struct error *error);
