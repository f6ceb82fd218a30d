/* Checks the hooks that are installed, for stile doctor. */
#pragma once

#include "base/json.h"

/* A new list with an {agent, file, problems} for each, as seen from the working directory; or NULL. */
json_t *check_installed_hooks(void);
