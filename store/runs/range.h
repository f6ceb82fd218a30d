/* A range of runs: those of a task, of one of its turns, or since a time. */
#pragma once

#include "store/runs/range_request.h"
#include "store/runs/tasks.h"

struct range {
    struct task task;        /* its key is 0 without one */
    uint32_t turn;           /* 0 for all */
    bool is_last_turn;       /* that is how the turn was asked for */
    char since[RUN_ID_SIZE]; /* no run's name sorts before this; "" for all */
    enum kinship reach;      /* without a task: the least that a run must have */
};

/* With no part of the request given, that is all runs within `reach`. KIN_NONE also finds other projects' tasks. */
int range_resolve(struct run_index *index, const struct range_request *request, enum kinship reach, struct range *ret,
                  struct error *error);

/* 1 if the entry is a stored run in the range, which then has its facts; 0; or -errno. */
int range_has(const struct range *range, struct run_index *index, struct index_entry *entry, struct error *error);

/* Appends the names of the range's runs that were pruned before anyone undid them. */
int range_list_pruned(const struct range *range, const struct run_index *index, struct strv *ids);

/* Appends its name, as in "turn 2 of task a". */
void range_describe(const struct range *range, struct buf *out);
