/* One tool call, from its start until the last of its background jobs has ended. */
#pragma once

#include "app/mcp/capture.h"
#include "app/mcp/elicit.h"
#include "app/mcp/tools.h"

struct call {
    json_t *id;    /* NULL once it is answered or cancelled */
    json_t *token; /* for progress, if the client wants that */
    int64_t began, progress_due;
    struct order order;
    struct child child;
    struct elicitation elicitation;
    struct capture streams[2];
};

/* Takes over `order` on success. `token` may be NULL. */
int call_start(struct order *order, json_t *id, json_t *token, struct call **ret);

/* Reads a channel that poll() has reported. */
void call_attend(struct call *call, enum child_channel channel, struct wire *wire);

/* Sends progress if that is due. Returns when it next will be. */
int64_t call_tick(struct call *call, struct wire *wire);

/* Ends the tree. The call gets no answer. */
void call_cancel(struct call *call, struct wire *wire);

/* Whether all its channels are closed. */
bool call_is_over(const struct call *call);

void call_free(struct call *call);
