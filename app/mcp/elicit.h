/* Puts a run's questions to the client's user, as elicitations. */
#pragma once

#include "app/mcp/wire.h"

struct elicitation {
    struct buf line;    /* what has come of the next line on the control socket */
    json_t *question;   /* the open one, or NULL */
    json_int_t request; /* the id under which the client has it */
};

/* Whether a client with these capabilities can show a form. */
bool elicit_is_supported(const json_t *capabilities);

/* Takes bytes from the control socket. On failure the caller closes that, which means the safe answer. */
int elicit_feed(struct elicitation *state, struct wire *wire, const char *bytes, size_t length);

/* If the client's `response` is for the open question, passes it on to `control`. */
void elicit_answer(struct elicitation *state, const json_t *response, int control);

/* Takes the open question back from the client, if there is one. */
void elicit_withdraw(struct elicitation *state, struct wire *wire);

void elicit_free(struct elicitation *state);
