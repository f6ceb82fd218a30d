/* One tool call, from its start until the last of its background jobs has ended. */
#pragma once

#include "app/mcp/elicit.h"
#include "app/mcp/pause.h"
#include "app/mcp/result.h"
#include "app/mcp/tools.h"

struct mcp_call {
    struct mcp_request request; /* the one that waits for the result; without an id while none does */
    struct pause pause;         /* in place of a request, while the client has a question to come back with */
    int64_t began, progress_due;
    int64_t end_due; /* when the tree is ended, after a pause has run out */
    struct tool_command command;
    struct child child;
    struct elicitation elicitation;
    struct call_outcome outcome;
    bool has_ended; /* the command has; its background jobs may go on */
};

/* Takes over `command` on success. */
int mcp_call_start(struct tool_command *command, const struct mcp_request *request, struct mcp_call **ret);

/* Reads a channel that poll() has reported. */
void mcp_call_read_channel(struct mcp_call *call, enum child_channel channel, struct wire *wire);

/* Whether it has a question that can reach the client only as the answer to its request. */
bool mcp_call_needs_pause(const struct mcp_call *call);

/* Answers the request with that question. Without `has_room`, the question gets the safe answer instead. */
void mcp_call_pause(struct mcp_call *call, bool has_room);

/* Goes on under the client's retry, which must have the state of its pause and the same arguments. */
void mcp_call_resume(struct mcp_call *call, const struct mcp_request *retry, const json_t *params);

/* Sends progress, or gives up a question, if that is due. Returns when the next thing will be. */
int64_t mcp_call_tick(struct mcp_call *call, struct wire *wire);

/* Ends the tree. The call gets no answer. */
void mcp_call_cancel(struct mcp_call *call, struct wire *wire);

/* Whether all its channels are closed. A retry may still come for its result. */
bool mcp_call_is_over(const struct mcp_call *call);

/* A run whose pause has run out is ended now, if that was still due. */
void mcp_call_free(struct mcp_call *call);
