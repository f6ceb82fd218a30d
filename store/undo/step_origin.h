/* What a step is called: an undo or a redo goes by what it took back or brought back. */
#pragma once

#include "store/undo/past_run.h"

/* How many undos of undos are followed. */
#define MAX_UNDO_CHAIN 10000

struct step_origin {
    char id[RUN_ID_SIZE];
    struct buf title;             /* "run ID", or the name of a range */
    struct buf command;           /* as a shell line, shortened; for a range, how many runs it has */
    struct strv covers;           /* if an undo of a set is behind it, the runs of that */
    char covered_by[RUN_ID_SIZE]; /* that undo */
    bool is_undo;                 /* the run itself took that back */
};

#define auto_step_origin CLEANUP(step_origin_free) struct step_origin

void step_origin_find(const struct past_run *past, const struct world *world, struct step_origin *origin);
void step_origin_free(struct step_origin *origin);

/* Appends "run ID (COMMAND)". */
void step_name_run(const struct world *world, const char *id, struct buf *out);

/* The run itself or, for an undo or a redo, the earliest command that is behind it. */
void step_first_command(const struct world *world, const char *id, char ret[RUN_ID_SIZE]);
