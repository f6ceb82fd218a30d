/* What a run that is under way keeps in the state folder: its name, its folder and its log. */
#pragma once

#include "policy/settings/limits.h"
#include "store/log/writer.h"
#include "store/runs/runs.h"
#include "store/runs/task_ref.h"

enum outcome { OUTCOME_ERROR, OUTCOME_EXITED, OUTCOME_SIGNALED, OUTCOME_TIMEOUT, OUTCOME_SKIPPED, OUTCOME_LIMIT };

/* How a run has ended. */
struct run_result {
    enum outcome outcome; /* OUTCOME_ERROR until something else is known */
    int status;           /* as a shell gives it */
    int signal;           /* for OUTCOME_SIGNALED */
    enum limit limit;     /* for OUTCOME_LIMIT */
};

/* It points into itself, so it stays where it is. */
struct run_record {
    char id[RUN_ID_SIZE];
    int folder;    /* -1 for a run that leaves no record */
    int failure;   /* why it has none, if it should */
    bool is_first; /* no other run is stored */
    struct audit_log log;
    struct masking masking;
};

#define NO_RUN_RECORD ((struct run_record){ .folder = -1, .log.fd = -1, .masking.lock = PTHREAD_MUTEX_INITIALIZER })

/* What the log's first record says. */
struct run_start {
    const struct setup *setup;
    char *const *argv;
    const struct strv *projects;
    struct task_ref task;
    bool is_in_session; /* of the isolated mode that the settings name */
    const char *tool;   /* for an edit, the agent's tool that made it; else NULL */
    const char *undoes; /* for an undo or a redo, the run that it takes back; else NULL */
    bool is_redo;
    const struct strv *covers; /* for an undo of several runs or of some paths, all that it takes back; else NULL */
    const char *range;         /* what those are called, if they are a range; else NULL */
};

/* Names the run. Nothing is stored yet. The record needs freeing even after a failure. */
int run_record_init(struct run_record *record, struct error *error);
void run_record_free(struct run_record *record);

/* Makes its folder and starts its log. `shared` starts zeroed, in memory that all who write the log can see. */
int run_record_begin(struct run_record *record, struct log_shared *shared, const struct run_start *start);

/* Writes the log's `exit` record, and seals it. */
struct log_end run_record_end(const struct run_record *record, const struct run_result *result, bool was_outside,
                              uint64_t unlogged_denials);

/* Stores a run that has changed files with no journal, so that a bare undo does not take an earlier one for the latest.
 */
void store_unrecorded_run(const struct setup *setup, char *const *argv, int status);

const char *outcome_name(enum outcome outcome);
