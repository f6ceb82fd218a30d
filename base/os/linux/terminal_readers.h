/* Keeps a run's processes from taking the key that answers a prompt. */
#pragma once

#include "base/os/process.h"

/* Stops each descendant that is blocked reading `terminal`, and appends it to `stopped`. All others go on. */
void terminal_stop_readers(int terminal, struct pids *stopped);
