/* Masks the command lines of a live run's processes, as its log would. */
#pragma once

#include "supervisor/live/linux/live_runs.h"

/* Of one run. Only these are learned from. */
#define MAX_SHOWN_PROCESSES 1000

/* Starts `masking` with the run's secret values. It needs freeing either way. */
int live_learn_secrets(struct masking *masking, const struct live_scope *scope, const struct live_run *run);

/* A new array, which is empty for a process that has ended. It also learns what the words assign. NULL without memory.
 */
json_t *live_masked_words(struct masking *masking, pid_t pid);
