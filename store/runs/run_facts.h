/*
 * What never changes about a run that has ended, in one block of memory. The index stores these blocks as they are, so
 * any change to them needs a new INDEX_VERSION, but for a new flag that no earlier run could have.
 */
#pragma once

#include <stdint.h>

#include "store/runs/runs.h"

enum run_flag {
    RUN_IS_LIVE = 1 << 0,
    RUN_HAS_NO_START = 1 << 1,  /* its log is missing, empty or damaged */
    RUN_HAS_EMPTY_LOG = 1 << 2, /* or none, as in its first moment */
    RUN_IS_UNREADABLE = 1 << 3, /* log_reader_open() says why */
    RUN_ENDED_OUTSIDE = 1 << 4,
    RUN_HAS_GAPS = 1 << 5, /* it may have changed more than its journal says */
    RUN_HAS_JOURNAL = 1 << 6,
    RUN_HAS_CHANGES = 1 << 7, /* if only to bookkeeping */
    RUN_WAS_READ_IN_PART = 1 << 8,
    RUN_IS_UNSEALED = 1 << 9, /* its journal has no end */
    RUN_PASSED_MEMORY_LIMIT = 1 << 10,
    RUN_PASSED_PROCESS_LIMIT = 1 << 11,
};

enum run_text {
    RUN_CWD,
    RUN_PROJECTS, /* a JSON object with the `projects` and `projectIds` of its start */
    RUN_TASK,
    RUN_AGENT,
    RUN_TOOL,    /* for an edit */
    RUN_OUTCOME, /* empty without an `exit` */
    RUN_COMMAND, /* as a shell line, shortened; for an edit, its paths with a newline after each */
    RUN_UNDOES,  /* the names of the runs that it took back, with a space after each */
    RUN_TEXTS,
};

struct run_facts {
    uint64_t checksum; /* of all that follows */
    uint32_t size;     /* of the whole block, a multiple of 8 */
    uint32_t flags;
    char id[RUN_ID_SIZE + 1];
    uint64_t projects_key, task_key, turn_key; /* hashes; the last two are 0 outside a task */
    int64_t last_activity;
    int32_t status;
    uint32_t refusals, changes;
    uint16_t path_depth, path_count; /* see path_keys.h */
    uint32_t texts[RUN_TEXTS];       /* where each starts, from the start of the block */
    /* The keys of its paths follow, and then the texts. */
};

/* Newly allocated. -ENOENT for a name that is no run's folder. */
int run_facts_read(const struct world *world, int runs, const char *id, struct run_facts **ret);

/* Whether reading its facts takes much memory, which a run that nobody asks about should not cost. */
bool run_has_huge_journal(int folder);

/* A copy with no more than it takes to number the turns of its task, for a run that is gone. NULL without memory. */
struct run_facts *run_facts_reduce(const struct run_facts *facts);

/* Whether a whole and undamaged block starts at `facts`, with `room` bytes from there on. */
bool run_facts_are_sound(const struct run_facts *facts, size_t room);

/* "" for one that the run does not have. */
static inline const char *run_text(const struct run_facts *facts, enum run_text which)
{
    return (const char *)facts + facts->texts[which];
}

/* The name of the limit that ended it or its background jobs, or NULL. */
const char *run_passed_limit(const struct run_facts *facts);

/* The `task_key` and the `turn_key` of the run that has this `start`. */
uint64_t run_task_key(const json_t *start);
uint64_t run_turn_key(const json_t *start, const char *id);
