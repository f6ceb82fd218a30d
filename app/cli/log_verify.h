/* What `stile log verify` prints. */
#pragma once

#include "base/error.h"

/* Returns 0 for a sound log, 1 for a broken one, or -errno. `given` is the value of --hash, or NULL. */
int print_log_check(int folder, const char *id, const char *given, struct error *error);
