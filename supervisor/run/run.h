/* One run of a command: what is to be run, and how it ended. */
#pragma once

#include <signal.h>

#include "policy/risk/risk.h"
#include "supervisor/ask/asker.h"
#include "store/runs/runs.h"
#include "store/log/writer.h"
#include "store/sessions/session.h"
#include "supervisor/run/standing.h"
#include "supervisor/run/tally.h"
#include "supervisor/setup/setup.h"
#include "store/undo/journal.h"

enum outcome { OUTCOME_ERROR, OUTCOME_EXITED, OUTCOME_SIGNALED, OUTCOME_TIMEOUT, OUTCOME_SKIPPED };

/* Memory that the front, the supervisor and the command before its exec all see. */
struct board {
    char backend[16];
    struct error failure;  /* why the sandbox could not be set up */
    atomic_int exec_error; /* why the program could not be started */
    _Atomic pid_t command;
    _Atomic pid_t first_process; /* of a container's PID namespace: the supervisor, as the front numbers it */
    struct log_shared log;
    struct journal_shared journal;
    _Atomic uint64_t unlogged_denials;
    struct asker_shared asking;
    atomic_bool declined; /* the user has stopped a bulk deletion, or denied a write */
    atomic_bool shredded; /* it has started a program that is to destroy files for good */
    struct standing_answers standing;
    struct tally denials;
    struct tally skipped; /* `path` is the command as a shell line, and `grant` its argv in JSON */
};

struct run {
    char id[RUN_ID_SIZE];
    struct setup *setup;
    const char *program; /* what to exec, searched for in PATH */
    char *const *argv;
    int (*probe)(const struct run *run); /* for stile doctor: called in place of the exec */
    struct board *board;
    struct asker asker;
    struct session session; /* of an isolated mode */
    int bell[2];            /* see ring_front() */
    int folder;             /* in the state folder; -1 for a run that leaves no record */
    int store_failure;      /* why it has none, if it should */
    bool is_first;          /* no other run is stored */
    struct log log;
    struct masking masking;
    struct log_end log_end; /* as of the command's end */
    bool lingers;           /* background jobs keep a supervisor */
    char *search_path;      /* PATH for the command, if not stile's own */
    struct strv withheld;   /* variables that the command does not get */
    bool outside;
    struct strv approved;  /* high-risk commands that were asked about before the start */
    struct strv granted;   /* by answers to earlier retries */
    size_t grants_applied; /* how far this process has read the standing grants */
    size_t denials_told;   /* how many of the denials an earlier summary has covered */

    /* What stile was started with, for the command to have too. */
    sigset_t signal_mask;
    struct sigaction child_action;

    enum outcome outcome;
    int status; /* as a shell gives it */
    int signal; /* for OUTCOME_SIGNALED */
};

#define auto_run CLEANUP(run_free) struct run

/* Names the run, and blocks all signals for as long as it lasts. */
int run_init(struct run *run, struct setup *setup, struct error *error);
void run_free(struct run *run);

/* Runs the command and notes how it ended. Fails if the sandbox could not be set up, or broke down. */
int run_command(struct run *run, struct error *error);

/* Readies the run for another try. */
void run_again(struct run *run);

/* In a forked child: becomes the command, or ends with the `failure` that forbids that. */
void run_enter(void *run, const struct error *failure) __attribute__((noreturn));

/* Notes a status from waitpid(). */
void run_ended(struct run *run, int wait_status);

const char *outcome_name(enum outcome outcome);

/* Dies of the signal that killed the command, if one did; else returns the status to exit with. */
int run_pass_on(const struct run *run);

/* Makes the run's folder and starts its log, with the members of `more`, if given, in the first record. */
int run_start_log(struct run *run, const struct strv *projects, json_t *more);

/* The same for a command, whose argv is set. Fails only if the audit level needs a log. */
int run_record(struct run *run, struct error *error);

/* False once a log that must be complete has broken off. */
bool run_is_audited(const struct run *run);

/* Ends the log, and says what it or the journal has lost. */
void run_end_log(struct run *run);

/* The same for a command, after which a pruning may be due. */
void run_finish(struct run *run);

/* Every question of a run goes through here. See asker_ask(). */
struct answer run_ask(struct run *run, json_t *question, bool (*withdrawn)(void *), void *context);

/* Acts on the answer to a `risk` question: saves the prefix, or notes the skip. Returns whether the command may run. */
bool run_settle_risk(struct run *run, const json_t *question, const struct answer *answer);
void run_note_skip(struct run *run, const json_t *question, const char *excuse, const char *remedy);

/* Widens this process's policy by the grants that the run's other processes were given. One thread at a time. */
void run_apply_standing_grants(struct run *run);

/* Puts the prefix of a `risk` question into this run's own allowlist. */
int run_adopt_entry(struct run *run, const json_t *question);

/* An approval from before the start is good for one exec of that command. */
int run_add_approval(struct run *run, const struct risk *risk);
bool run_take_approval(struct run *run, const struct risk *risk);
