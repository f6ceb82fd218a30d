/* What a list of processes uses, by /proc. Memory is anonymous, shared or swapped; the cache of files is not counted.
 */
#pragma once

#include <stdint.h>

#include "base/os/process.h"

struct usage {
    uint64_t processes;   /* without zombies */
    uint64_t threads;     /* with them, as the kernel counts tasks */
    uint64_t most_bytes;  /* a page counts once for each process that has it */
    uint64_t least_bytes; /* what the largest process alone proves */
};

/* Cheap: one small file for each process. A process that has gone uses nothing. */
int usage_estimate(const struct pids *pids, struct usage *ret);

/* The bytes with each page counted once. For that the kernel walks all their page tables. */
int usage_measure_memory(const struct pids *pids, uint64_t *ret);
