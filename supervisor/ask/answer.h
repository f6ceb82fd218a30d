/* An answer, and the wait for one. */
#pragma once

#include "supervisor/ask/question.h"

/* How often whoever waits for an answer checks that it is still wanted. */
#define ASK_POLL_MS 25

/* How a wait ended. Anything but ANSWER_GIVEN means the safe choice. */
enum answer_status {
    ANSWER_NOBODY,
    ANSWER_GIVEN,
    ANSWER_PRESET, /* --risky skip has answered in advance */
    ANSWER_TIMEOUT,
    ANSWER_WITHDRAWN,
    ANSWER_CLOSED,
    ANSWER_MALFORMED,
    ANSWER_BUSY,    /* whoever holds the control descriptor has no room for the question */
    ANSWER_UNSHOWN, /* it was not asked, as the change that it is about could not be shown */
    ANSWER_STATUSES,
};

enum answer_channel { CHANNEL_NONE, CHANNEL_TERMINAL, CHANNEL_CONTROL, CHANNEL_QUEUE, CHANNEL_AGENT, CHANNEL_TASK };

struct answer {
    enum answer_status status;
    enum choice choice;
    enum answer_channel channel;
};

/* Is polled during a wait, and says whether the answer is no longer wanted. */
struct withdrawal {
    bool (*is_withdrawn)(void *context); /* may be NULL */
    void *context;
};

struct wait_limit {
    struct withdrawal withdrawal;
    int64_t deadline;
};

/* The safe one of these choices. */
struct answer answer_safely(unsigned choices, enum answer_status status);

/* The choice of this name; the safe one, as malformed, if it is not on offer. */
struct answer answer_by_name(unsigned choices, const char *name);

/* The safe one, as whoever was asked has none to give: `why` is "timeout" or "busy", and else malformed. */
struct answer answer_by_excuse(unsigned choices, const char *why);

/* Who or what gave the answer, in a word. */
const char *answer_source(const struct answer *answer);

/* Why the safe choice was taken, as a clause. */
const char *answer_explanation(const struct answer *answer);

/* Polls `withdrawal` once. */
bool answer_is_unwanted(struct withdrawal withdrawal);

/* False while the wait may go on. */
bool wait_is_over(const struct wait_limit *limit, enum answer_status *ret);

/* Takes `lock`, unless that is withdrawn first. */
bool await_turn(pthread_mutex_t *lock, struct withdrawal withdrawal);
