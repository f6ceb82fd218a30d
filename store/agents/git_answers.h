/* The tasks for which the user has let git change a project's repository. An answer lasts for 30 days. */
#pragma once

#include "policy/world.h"

int git_answer_store(const struct world *world, const char *task, const char *project);

/* False for a NULL task. */
bool git_answer_is_stored(const struct world *world, const char *task, const char *project);
