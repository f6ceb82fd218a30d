/* The single files at the top of the state folder, where no sandboxed command can forge them. */
#pragma once

#include "policy/world.h"

/* Whether the sandbox has passed its self-check under just these circumstances. */
bool self_check_has_passed(const struct world *world, const char *circumstances);

/* Notes that it has or, with NULL, that it has not. A result that cannot be stored only costs another check. */
void self_check_remember(const struct world *world, const char *circumstances);

/* A new path for a run's report, which the caller removes once it has read it. */
int report_file_name(const struct world *world, char **ret);
