/* A question is a JSON object, the same for every way of answering. */
#pragma once

#include <stdint.h>

#include "base/json.h"

/* How often whoever waits for an answer checks that it is still wanted. */
#define ASK_POLL_MS 25

/* Why a wait ended. Anything but ENDING_ANSWERED means the safe choice. */
enum ending {
    ENDING_NOBODY,
    ENDING_ANSWERED,
    ENDING_TIMEOUT,
    ENDING_WITHDRAWN,
    ENDING_CLOSED,
    ENDING_MALFORMED,
};

struct answer {
    enum ending ending;
    char choice[16];
    const char *channel; /* "terminal", "control", "queue" or "agent"; NULL with nobody to ask */
};

struct patience {
    bool (*withdrawn)(void *context); /* may be NULL */
    void *context;
    int64_t deadline;
};

/* `choices` are separated by spaces, the safe one first. NULL without memory. */
json_t *question_new(const char *kind, const char *choices, char *const *argv, const char *cwd, const char *reason);

/* Adds one of the cautions of prompt_words.c, by its key, and its English text to `warning`. */
void question_add_caution(json_t *question, const char *key);

#define CAUTION_HOME "home"
bool question_has_caution(const json_t *question, const char *key);
const char *caution_text(const char *key);

bool question_offers(const json_t *question, const char *choice);
struct answer question_safe_answer(const json_t *question, enum ending ending);

/* The answer `choice`; the safe one, as malformed, if it is not on offer. */
struct answer question_answer(const json_t *question, const char *choice);

/* False while the wait may go on. */
bool patience_over(const struct patience *patience, enum ending *ret);

/* Who or what gave the answer, in a word. */
const char *answer_source(const struct answer *answer);

/* Why the safe choice was taken, as a clause. */
const char *answer_excuse(const struct answer *answer);
