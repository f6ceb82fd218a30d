/* Puts stile's hook into an agent's folder, or takes it out, and keeps all else. */
#pragma once

#include "app/hook/agent.h"

struct installation {
    const struct agent *agent;
    const struct world *world;
    const char *folder;
    const char *program; /* the path of stile, or NULL to take the hook out */
    bool is_dry_run;
    bool shows_entries; /* prints them, if they cannot be added to the file */
};

/* Returns 1 if a file changed, or would; 0 if not; or -errno. */
int install_hook(const struct installation *installation, struct error *error);
