/* Checks the hooks that are installed, for stile doctor and the page. */
#pragma once

#include "base/json.h"

/* A new list with an {agent, file, problems} for each, as seen from the working directory; or NULL. */
json_t *check_installed_hooks(void);

/* A new list with a {name, title} for each agent that stile has a hook for. */
json_t *list_agents(void);
