/* Ends a journal once the run has no process left, and drops the kept files that no undo will need. */
#pragma once

#include "store/undo/journal.h"

/* Does nothing while the run has a supervisor. A retry may go on writing, and seals it again. */
void journal_seal(int run, struct journal_shared *shared);
