/* Puts a run's questions to the client's user, as elicitations. */
#pragma once

#include "app/mcp/version.h"
#include "app/mcp/wire.h"
#include "supervisor/ask/answer.h"

struct elicitation {
    enum mcp_version version;
    double timeout;     /* of each question, in seconds; 0 for none */
    int64_t deadline;   /* of the open one, however often it is put */
    struct buf line;    /* what has come of the next line on the control socket */
    json_t *question;   /* the open one, or NULL */
    json_int_t request; /* the id under which the client has it; 0 in a stateless version, which has pause.h */
};

/* Whether a client with these capabilities can show a form. */
bool elicit_is_supported(const json_t *capabilities);

/* Takes bytes from the control socket. On failure the caller shuts that down, which means the safe answer. */
int elicit_feed(struct elicitation *state, struct wire *wire, const char *bytes, size_t length);

/* The params of `elicitation/create` for a question. NULL without memory. */
json_t *elicit_form(const json_t *question, enum mcp_version version);

/* Answers the open question on `control` with the client's `result`, which may be NULL. */
void elicit_answer(struct elicitation *state, const json_t *result, int control);

/* The same, if the client's JSON-RPC `response` is for the open question. */
void elicit_take_response(struct elicitation *state, const json_t *response, int control);

/* Takes the open question back, if there is one, and tells the run why: ANSWER_TIMEOUT or ANSWER_BUSY. */
void elicit_give_up(struct elicitation *state, struct wire *wire, enum answer_status why, int control);

/* Takes the open question back from the client, if there is one. */
void elicit_withdraw(struct elicitation *state, struct wire *wire);

void elicit_free(struct elicitation *state);
