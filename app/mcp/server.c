#include "app/mcp/server.h"

#include "app/mcp/result.h"
#include "base/text.h"

#define LATEST_VERSION "2025-11-25"
#define VERSIONS LATEST_VERSION " 2025-06-18 2025-03-26 2024-11-05"

static bool is_id(const json_t *value)
{
    return json_is_string(value) || json_is_integer(value);
}

static struct mcp_call *find_call(const struct server *server, const json_t *id)
{
    for (size_t i = 0; i < server->count; i++)
        if (json_equal(server->calls[i]->id, id))
            return server->calls[i];
    return NULL;
}

static void initialize(struct server *server, json_t *id, const json_t *params)
{
    const char *version = json_text(params, "protocolVersion");
    auto_free char *advice =
        format_text("Run shell commands with `run`, which confines their writes. The project is %s.%s",
                    server->scope.projects.items[0],
                    tool_find("undo") ? " `diff` shows what a run changed there, and `undo` takes that back." : "");

    if (server->initialized) {
        wire_refuse(&server->wire, id, RPC_REQUEST, "the server is already initialized");
        return;
    }
    server->initialized = true;
    server->elicits = elicit_is_supported(json_object_get(params, "capabilities"));
    wire_reply(&server->wire, id,
               json_pack("{ss s{s{}} s{ss ss} so}", "protocolVersion",
                         word_in_list(version, VERSIONS) ? version : LATEST_VERSION, "capabilities", "tools",
                         "serverInfo", "name", "stile", "version", STILE_VERSION, "instructions", json_bytes(advice)));
}

static void ping(struct server *server, json_t *id, const json_t *params)
{
    (void)params;
    wire_reply(&server->wire, id, json_object());
}

static void list_tools(struct server *server, json_t *id, const json_t *params)
{
    (void)params;
    wire_reply(&server->wire, id, tools_list());
}

static int start_call(struct server *server, const struct mcp_tool *tool, json_t *id, const json_t *params,
                      struct error *error)
{
    json_t *token = json_object_get(json_object_get(params, "_meta"), "progressToken");
    CLEANUP(tool_command_free) struct tool_command command = { 0 };
    int r;

    if (server->count == MAX_CALLS)
        return fail(error, -EBUSY, "%d calls or their background jobs still run, which is the limit", MAX_CALLS);
    r = tool_make_command(tool, &server->scope, json_object_get(params, "arguments"), server->elicits, &command, error);
    if (r < 0)
        return r;
    r = mcp_call_start(&command, id, is_id(token) ? token : NULL, &server->calls[server->count]);
    if (r < 0)
        return fail_with_cause(error, r, "cannot start the call");
    server->count++;
    return 0;
}

/* What the model can put right is a result, which it gets to read. The rest is an error of the protocol. */
static void call_tool(struct server *server, json_t *id, const json_t *params)
{
    const struct mcp_tool *tool = tool_find(json_text(params, "name"));
    const json_t *arguments = json_object_get(params, "arguments");
    struct error error;

    if (!server->initialized)
        wire_refuse(&server->wire, id, RPC_REQUEST, "initialize must come first");
    else if (find_call(server, id))
        wire_refuse(&server->wire, id, RPC_REQUEST, "a call with this id is still running");
    else if (!tool)
        wire_refuse(&server->wire, id, RPC_PARAMS, "there is no tool \"%.80s\"", json_text(params, "name"));
    else if (arguments && !json_is_object(arguments) && !json_is_null(arguments))
        wire_refuse(&server->wire, id, RPC_PARAMS, "\"arguments\" must be an object");
    else if (start_call(server, tool, id, params, &error) < 0)
        wire_reply(&server->wire, id, result_refusal(error.text));
}

static void take_request(struct server *server, const char *method, json_t *id, const json_t *params)
{
    static const struct {
        const char *name;
        void (*serve)(struct server *server, json_t *id, const json_t *params);
    } methods[] = {
        { "initialize", initialize },
        { "ping", ping },
        { "tools/list", list_tools },
        { "tools/call", call_tool },
    };

    for (size_t i = 0; i < COUNT(methods); i++)
        if (text_equal(methods[i].name, method)) {
            methods[i].serve(server, id, params);
            return;
        }
    wire_refuse(&server->wire, id, RPC_METHOD, "there is no method \"%.80s\"", method);
}

static void take_notification(struct server *server, const char *method, const json_t *params)
{
    struct mcp_call *call = find_call(server, json_object_get(params, "requestId"));

    if (call && text_equal(method, "notifications/cancelled"))
        mcp_call_cancel(call, &server->wire);
}

static void take_response(struct server *server, const json_t *response)
{
    for (size_t i = 0; i < server->count; i++)
        elicit_answer(&server->calls[i]->elicitation, response, server->calls[i]->child.fds[CHILD_CONTROL]);
}

void server_take(struct server *server, json_t *message)
{
    json_t *id = json_object_get(message, "id"), *params = json_object_get(message, "params");
    const char *method = json_text(message, "method");

    if (!*method && (json_object_get(message, "result") || json_object_get(message, "error")))
        take_response(server, message);
    else if (!*method || !text_equal(json_text(message, "jsonrpc"), "2.0") || (id && !is_id(id)))
        wire_refuse(&server->wire, is_id(id) ? id : NULL, RPC_REQUEST, "%s",
                    json_is_array(message) ? "batches are not supported; send one message a line"
                                           : "this is no JSON-RPC 2.0 message");
    else if (id)
        take_request(server, method, id, params);
    else
        take_notification(server, method, params);
}

void server_sweep(struct server *server)
{
    for (size_t i = server->count; i-- > 0;)
        if (mcp_call_is_over(server->calls[i])) {
            mcp_call_free(server->calls[i]);
            server->calls[i] = server->calls[--server->count];
        }
}

void server_free(struct server *server)
{
    while (server->count)
        mcp_call_free(server->calls[--server->count]);
    wire_free(&server->wire);
    scope_free(&server->scope);
}
