/* Has Seatbelt prove itself. Apple promises nothing of it, so any update of macOS may change what a profile means. */
#pragma once

#include "supervisor/run/run.h"

/* Runs the trials, appends their results to `checks`, and remembers whether they held. Fails unless they all did. */
int proof_make(const struct run *run, json_t *checks, struct error *error);

/* The same, unless they have held before for this build of the system, this sandbox-exec and this stile. */
int proof_require(const struct run *run, struct error *error);
