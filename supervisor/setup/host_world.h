/* The real machine, as the policy asks about it. */
#pragma once

#include "base/error.h"
#include "policy/world.h"

int host_world(struct world *world, struct error *error);

/* distrust_env_files() for one more folder. host_world() has done that for the working directory. */
int host_read_env_files(struct world *world, const char *folder, struct error *error);

/*
 * For a stile that an agent started: distrusts each variable that the agent itself was not started with. The `.env`
 * that it loaded may have changed or gone since.
 */
int distrust_added_variables(struct world *world, struct error *error);
