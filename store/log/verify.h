/* Checks a stored log against its own hash chain, its seal and a hash that the user kept. */
#pragma once

#include "base/error.h"

/* Prints the finding. Returns 0 for a sound log, 1 for a broken one, or -errno. `hash` may be NULL. */
int verify_log(int folder, const char *id, const char *hash, struct error *error);
