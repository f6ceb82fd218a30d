/* One tool call, from its start until the last of its background jobs has ended. */
#pragma once

#include "app/mcp/capture.h"
#include "app/mcp/elicit.h"
#include "app/mcp/tools.h"

struct mcp_call {
    json_t *id;    /* NULL once it is answered or cancelled */
    json_t *token; /* for progress, if the client wants that */
    int64_t began, progress_due;
    struct tool_command command;
    struct child child;
    struct elicitation elicitation;
    struct capture streams[2];
};

/* Takes over `command` on success. `token` may be NULL. */
int mcp_call_start(struct tool_command *command, json_t *id, json_t *token, struct mcp_call **ret);

/* Reads a channel that poll() has reported. */
void mcp_call_read_channel(struct mcp_call *call, enum child_channel channel, struct wire *wire);

/* Sends progress if that is due. Returns when it next will be. */
int64_t mcp_call_tick(struct mcp_call *call, struct wire *wire);

/* Ends the tree. The call gets no answer. */
void mcp_call_cancel(struct mcp_call *call, struct wire *wire);

/* Whether all its channels are closed. */
bool mcp_call_is_over(const struct mcp_call *call);

void mcp_call_free(struct mcp_call *call);
