#include "app/mcp/request.h"

struct mcp_batch {
    struct wire *wire;
    json_t *answers;
    unsigned holders;
};

struct mcp_batch *batch_new(struct wire *wire)
{
    struct mcp_batch *batch = malloc(sizeof(*batch));

    if (batch)
        *batch = (struct mcp_batch){ .wire = wire, .answers = json_array(), .holders = 1 };
    return batch;
}

void batch_release(struct mcp_batch *batch)
{
    if (!batch || --batch->holders > 0)
        return;
    if (json_array_size(batch->answers) > 0)
        wire_send(batch->wire, take_pointer(&batch->answers));
    json_decref(batch->answers);
    free(batch);
}

struct mcp_request request_hold(const struct mcp_request *request)
{
    if (request->batch)
        request->batch->holders++;
    json_incref(request->id);
    json_incref(request->progress_token);
    return *request;
}

void request_release(struct mcp_request *request)
{
    batch_release(request->batch);
    json_decref(request->id);
    json_decref(request->progress_token);
    *request = (struct mcp_request){ 0 };
}

static void send_answer(const struct mcp_request *request, json_t *answer)
{
    if (!request->batch)
        wire_send(request->wire, answer);
    else if (json_array_append_new(request->batch->answers, answer) < 0)
        request->wire->failure = -ENOMEM;
}

json_t *mcp_server_info(void)
{
    return json_pack("{ss ss}", "name", "stile", "version", STILE_VERSION);
}

json_t *mcp_supported_versions(void)
{
    json_t *names = json_array();

    for (enum mcp_version version = MCP_LATEST; version > MCP_UNKNOWN; version--)
        json_array_append_new(names, json_string(mcp_version_name(version)));
    return names;
}

void request_reply(const struct mcp_request *request, json_t *result)
{
    if (mcp_is_stateless(request->client.version)) {
        auto_json *defaults = json_pack("{ss s{}}", "resultType", "complete", "_meta");

        json_object_update_missing(result, defaults);
        json_object_set_new(json_object_get(result, "_meta"), MCP_META "serverInfo", mcp_server_info());
    }
    send_answer(request, json_pack("{ss sO so}", "jsonrpc", "2.0", "id", request->id, "result", result));
}

void request_refuse(const struct mcp_request *request, enum rpc_error code, const char *format, ...)
{
    auto_buf text = { 0 };
    va_list args;

    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    send_answer(request, rpc_error_message(request->id, code, buf_text(&text)));
}

void request_refuse_version(const struct mcp_request *request, const char *requested)
{
    json_t *answer = rpc_error_message(request->id, RPC_VERSION, "the server does not speak this protocol version");

    json_object_set_new(json_object_get(answer, "error"), "data",
                        json_pack("{so ss}", "supported", mcp_supported_versions(), "requested", requested));
    send_answer(request, answer);
}
