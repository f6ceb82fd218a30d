/* Lists the stored runs, newest first. */
#pragma once

#include "policy/settings/setup.h"

/* Prints a line for each run of this project, or with `all` for every run. */
int list_stored_runs(const struct setup *setup, bool all, bool json, struct error *error);
