/* Keeps a run's processes from taking the key that answers a prompt. */
#pragma once

#include "base/os/tree.h"

struct readers {
    struct pids held;
};

/* Stops each descendant that is blocked reading `terminal`. All others go on. */
void readers_hold(struct readers *readers, int terminal);
void readers_release(struct readers *readers);
