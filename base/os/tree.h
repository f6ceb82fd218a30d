/* Ends the processes below a subreaper. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

#include "base/buf.h"

struct pids {
    pid_t *items;
    size_t count;
};

static inline int pids_add(struct pids *pids, pid_t pid)
{
    int r = array_grow(&pids->items, pids->count, sizeof(pid));

    if (r == 0)
        pids->items[pids->count++] = pid;
    return r;
}

/* Appends those of this process's descendants that are not among `found` yet. */
void tree_descendants(struct pids *found);

/* This process's children, such as those that a shell had before it ran `exec stile`. */
void tree_children(struct pids *ret);

/* Asks all descendants to end. */
void tree_terminate(void);

/* Kills and reaps all descendants but the `spared` children and theirs. */
void tree_kill(const struct pids *spared);
