#include "app/mcp/pause.h"

#include "app/mcp/elicit.h"
#include "base/text.h"

int pause_open(struct pause *pause, const struct mcp_request *request, json_t *question, int64_t deadline)
{
    json_t *result;
    int r = random_token(pause->state);

    if (r < 0)
        return r;
    result = json_pack("{ss s{s{ss so}} ss}", "resultType", "input_required", "inputRequests",
                       json_text(question, "id"), "method", "elicitation/create", "params",
                       elicit_form(question, request->client.version), "requestState", pause->state);
    if (!result)
        return -ENOMEM;
    pause->request_id = json_incref(request->id);
    pause->question = json_incref(question);
    pause->deadline = deadline;
    request_reply(request, result);
    return 0;
}

bool pause_is_retry(const json_t *params)
{
    const json_t *state = json_object_get(params, "requestState");

    if (state && !json_is_null(state))
        return true;
    return json_object_size(json_object_get(params, "inputResponses")) > 0;
}

bool pause_is_named(const struct pause *pause, const json_t *params)
{
    const json_t *state = json_object_get(params, "requestState");

    /* A JSON string may go on after a NUL. */
    if (!pause_is_open(pause) || json_string_length(state) != strlen(pause->state))
        return false;
    return text_equal(json_string_value(state), pause->state);
}

const json_t *pause_response(const struct pause *pause, const json_t *params)
{
    return json_object_get(json_object_get(params, "inputResponses"), json_text(pause->question, "id"));
}

void pause_close(struct pause *pause)
{
    json_decref(pause->request_id);
    json_decref(pause->question);
    *pause = (struct pause){ 0 };
}
