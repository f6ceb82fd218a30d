/* What the user has allowed for a whole task. An answer lasts for 30 days. */
#pragma once

#include "policy/grant.h"
#include "policy/world.h"

/* `grant` is a GRANT_GIT or a GRANT_HOST. */
int task_answer_store(const struct world *world, const char *task, const struct grant *grant);

/* False for a NULL task. */
bool task_answer_is_stored(const struct world *world, const char *task, const struct grant *grant);
