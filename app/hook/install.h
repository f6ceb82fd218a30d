/* Puts stile's hook into an agent's settings, or takes it out, and keeps all else. */
#pragma once

#include "app/hook/agent.h"
#include "policy/world.h"

/* `program` is the path of stile, or NULL to take the hook out. Returns 1 if the file changed, 0 if not, or -errno. */
int install_hook(const struct agent *agent, const struct world *world, const char *path, const char *program,
                 struct error *error);
