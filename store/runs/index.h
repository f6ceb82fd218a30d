/*
 * The stored runs, with the facts about each. The folder of runs says which there are. A file beside it only spares the
 * reading of those that have ended, so a run need not write to it, and whatever is missing there is read from the run.
 */
#pragma once

#include "base/number_map.h"
#include "store/runs/run_facts.h"

struct index_entry {
    const char *id;
    const struct run_facts *facts; /* NULL until index_load() */
    uint32_t turn;                 /* its number, from tasks_read(); 0 outside a task */
    bool is_gone;                  /* pruned or removed; it has only the facts of run_facts_reduce(), if any */
    bool is_fresh;                 /* its facts were read from the run, and are on the heap */
};

struct run_index {
    const struct setup *setup;
    int runs;                    /* their folder, or -1 */
    struct index_entry *entries; /* oldest first */
    size_t count;

    struct strv new_names; /* of the runs that the file does not have */
    struct number_map kinships;
    const char *stored; /* the file, mapped */
    size_t stored_size;
    bool is_damaged; /* or missing, or of another version */
    bool is_saved;
};

#define auto_run_index(name) CLEANUP(index_free) struct run_index name = { .runs = -1 }

/* The index needs freeing even after a failure. */
int index_open(struct run_index *index, const struct setup *setup, struct error *error);
void index_free(struct run_index *index);

/* 1 once the entry has its facts, 0 for a run that is gone, or -errno. */
int index_load(struct run_index *index, struct index_entry *entry, struct error *error);
int index_load_all(struct run_index *index, struct error *error);

/* Adds the facts that had to be read, if those are many. A failure only costs the next reader that time again. */
void index_save(struct run_index *index);

/*
 * For a pruning: reads all runs but the very largest, and writes the file anew unless it is up to date. `tasks` starts
 * empty, and gets the keys of those that have a stored run.
 */
int index_refresh(const struct setup *setup, struct number_map *tasks);

enum kinship {
    KIN_NONE,
    KIN_WORK_TREE, /* another work tree of the same repository, or a project that lay in this one and is gone */
    KIN_SAME,      /* as store_run_is_ours() has it */
};

/* How the run's projects are related to the setup's. */
enum kinship index_kinship(struct run_index *index, const struct run_facts *facts);

/* Opens the run that `name` gives or, with a NULL `name`, this project's latest. -ESTALE for one that was pruned. */
int index_find_run(struct run_index *index, const char *name, char id[RUN_ID_SIZE], struct error *error);
