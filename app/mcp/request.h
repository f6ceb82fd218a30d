/* A request of the client's until it is answered: who asks, and where the answer goes. */
#pragma once

#include "app/mcp/version.h"
#include "app/mcp/wire.h"

#define MCP_META "io.modelcontextprotocol/"

/* From `initialize`, or from the request itself in a stateless version. */
struct mcp_client {
    enum mcp_version version;
    bool elicits; /* it can show its user a form */
};

/* Gathers the answers to a batch, and sends them when the last holder lets go. */
struct mcp_batch;

struct mcp_request {
    struct wire *wire;
    struct mcp_batch *batch; /* NULL for a request that came alone */
    struct mcp_client client;
    json_t *id;             /* NULL if there is none that can be read */
    json_t *progress_token; /* NULL unless the client wants progress */
};

/* NULL without memory. The caller is its first holder. */
struct mcp_batch *batch_new(struct wire *wire);
void batch_release(struct mcp_batch *batch);

/* A copy that outlasts the message. request_release() lets go of it, answered or not, and leaves it zeroed. */
struct mcp_request request_hold(const struct mcp_request *request);
void request_release(struct mcp_request *request);

/* Takes over `result`, and adds what the client's version wants in every result. */
void request_reply(const struct mcp_request *request, json_t *result);

void request_refuse(const struct mcp_request *request, enum rpc_error code, const char *format, ...) PRINTF_LIKE(3, 4);
void request_refuse_version(const struct mcp_request *request, const char *requested);

/* New values for the server's name and version, and for the protocol's versions that it speaks. */
json_t *mcp_server_info(void);
json_t *mcp_supported_versions(void);
