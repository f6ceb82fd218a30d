/* Makes the JSON of a live run that `stile ps --json` prints. docs/running.md has its members. */
#pragma once

#include "supervisor/live/linux/live_runs.h"

/* A new object, with secrets masked as in the log. NULL without memory. */
json_t *live_run_to_json(const struct live_scope *scope, const struct live_run *run);
