/* The supervisor's side of the tracer's hooks: what becomes of each exec, denial and change. */
#pragma once

#include "supervisor/guard/approvals.h"
#include "supervisor/guard/stack.h"
#include "supervisor/ask/risk_targets.h"
#include "supervisor/run/run.h"
#include "store/undo/recorder.h"
#include "tracer/events.h"

struct guard {
    struct run *run;
    struct made_files made;
    struct recorder recorder;
    struct stack_budget stacks;
    atomic_size_t logged_denials;
    struct ignored ignored;
    struct approvals approvals;
    pthread_mutex_t lock; /* for the approvals from before the start */

    struct {
        pthread_mutex_t turn;
        struct strv denied; /* grants that were turned down, and are not asked for again */
        pid_t once_pid;     /* the latest `once`, which covers what that process then does through the descriptor */
        char *once_path;
    } writes;

    struct {
        pthread_mutex_t turn;
        bool stopped;
        struct strv unsorted; /* deleted, and not yet shown to git */
        size_t count;
        _Atomic pid_t covered; /* the latest thread that was found to be part of an approved removal */
    } deletions;

    struct {
        pthread_mutex_t turn;
        bool stopped;               /* for the rest of the run */
        struct number_map approved; /* the inodes of single files */
    } losses;
};

/* The hooks borrow `guard`. */
struct hooks guard_init(struct guard *guard, struct run *run);

/* Asks on behalf of a paused caller, adding its chain of programs. */
struct answer guard_ask(struct guard *guard, struct caller *caller, json_t *question);

/* Takes one of the `turn` locks, unless the caller gets a signal first. */
bool guard_await_turn(pthread_mutex_t *turn, struct caller *caller);

/* A question about what the caller is doing. */
json_t *question_about(const struct caller *caller, const char *kind, const char *choices, const char *reason);

/* Notes a denial to the program that is about to start, unless it is harmless. */
void guard_note_denial(struct guard *guard, struct caller *caller, const struct denial *denial);

/* Asks a `risk` question, unless --risky has answered it, and notes the outcome for `process`. */
bool guard_approve(struct guard *guard, struct caller *caller, struct member process, const char *kind,
                   json_t *question);

enum verdict guard_decide(void *guard, struct caller *caller, const struct denial *denial);
enum verdict guard_exec(void *guard, struct caller *caller, const struct execution *execution);

/* 0 if the deletion may go on. */
int guard_deletion(struct guard *guard, struct caller *caller, const struct place *place);

/* Has the change recorded, or asks if what it destroys cannot be kept. After a 0, recorder_done() must follow. */
int guard_make_undoable(struct guard *guard, struct caller *caller, const struct change *change, struct change_maker maker);

enum verdict guard_connect(void *guard, struct caller *caller, const struct connection *connection,
                           struct denial *denial);

/* Whether a change would move or link a control socket to a path where it is not known. That is noted as a denial. */
bool guard_disguises_socket(struct guard *guard, struct caller *caller, const struct change *change);
