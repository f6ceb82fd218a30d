/* The methods of MCP: takes the client's messages, and starts, answers or cancels calls. */
#pragma once

#include "app/mcp/call.h"

#define MAX_CALLS 48

struct server {
    struct scope scope;
    struct wire wire;
    bool initialized, elicits;
    struct mcp_call *calls[MAX_CALLS];
    size_t count;
};

void server_take(struct server *server, json_t *message);

/* Frees the calls that are over. */
void server_sweep(struct server *server);

void server_free(struct server *server);
