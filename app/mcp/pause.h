/*
 * A call between an `input_required` result and the client's retry. The request state is a random token that only
 * names the pause, so there is nothing in it to forge.
 */
#pragma once

#include "app/mcp/request.h"
#include "base/os/token.h"

/* It is zeroed while the call is not paused. */
struct pause {
    char state[RANDOM_TOKEN_SIZE];
    json_t *request_id; /* of the request that got the question; NULL once the client has used that id again */
    json_t *question;   /* the one that the client got, which the run may have withdrawn since */
    int64_t deadline;
};

static inline bool pause_is_open(const struct pause *pause)
{
    return pause->question != NULL;
}

/* Answers `request` with the form for `question`. On failure nothing is sent. */
int pause_open(struct pause *pause, const struct mcp_request *request, json_t *question, int64_t deadline);

/* Whether the `params` of a call are those of a retry, which must never start a command. */
bool pause_is_retry(const json_t *params);

/* Whether a retry with these `params` brings this pause's state. */
bool pause_is_named(const struct pause *pause, const json_t *params);

/* What the retry brings for the pause's question, or NULL. */
const json_t *pause_response(const struct pause *pause, const json_t *params);

/* Its state is good no more. */
void pause_close(struct pause *pause);
