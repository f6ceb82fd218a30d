/* The methods of MCP: takes the client's messages, and starts, answers or cancels calls. */
#pragma once

#include "app/mcp/call.h"

#define MAX_CALLS 48
#define MAX_PAUSED_CALLS 16
#define MAX_BATCH 64

struct server {
    struct scope scope;
    struct wire wire;
    struct mcp_client client;          /* from `initialize`; zeroed until then */
    struct mcp_call *calls[MAX_CALLS]; /* the oldest first */
    size_t count;
};

void server_take(struct server *server, json_t *message);

/* Follows reads from the calls' channels: pauses those that have a question, and frees those that are over. */
void server_settle(struct server *server);

void server_free(struct server *server);
