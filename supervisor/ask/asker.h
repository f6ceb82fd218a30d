/* Finds who answers a run's questions, and asks them. The front and the supervisor each have a copy. */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "supervisor/ask/consent.h"
#include "supervisor/ask/keypress.h"
#include "store/log/writer.h"
#include "supervisor/setup/setup.h"

struct asker_shared {
    atomic_uint serial;
    struct terminal_state terminal;
};

struct asker {
    const struct setup *setup;
    const char *run;
    const struct log *log;
    struct asker_shared *shared;
    pid_t front;
    int control; /* or -1 */
    struct terminal terminal;
    pthread_mutex_t turn; /* the control descriptor and the terminal carry one question at a time */
    atomic_bool detached;
    /* Opened ahead for a supervisor in an isolated mode, which can reach neither; else negative. */
    int queue, front_stat;
    bool for_agent;
    int64_t last_call; /* for an agent, the deadline of all questions while it waits for the command */
    struct consent consent;
};

/* `control` is the value of --control-fd, or NULL. */
int asker_open(struct asker *asker, const struct setup *setup, const char *run, const struct log *log,
               struct asker_shared *shared, const char *control, struct error *error);

/* An agent's terminal is the model's to type on, so it is never asked. */
void asker_serve_agent(struct asker *asker, int64_t last_call);

/* Withdraws the open question, and lets go of the terminal and the control descriptor. The queue remains. */
void asker_detach(struct asker *asker);

/* The same, and lets go of the queue. */
void asker_close(struct asker *asker);

/* Gives the question its id, logs it and waits for the answer, or until `withdrawn` says so. A NULL question is
 * unanswered. */
struct answer asker_ask(struct asker *asker, json_t *question, bool (*withdrawn)(void *), void *context);

/* Takes `lock`, unless `withdrawn` says first that it is no longer wanted. */
bool await_turn(pthread_mutex_t *lock, bool (*withdrawn)(void *), void *context);
