#include "app/mcp/elicit.h"

#include <sys/socket.h>

#include "base/io.h"
#include "base/text.h"
#include "supervisor/ask/answer.h"
#include "supervisor/ask/prompt.h"
#include "supervisor/ask/prompt_words.h"
#include "supervisor/ask/question_json.h"

#define MAX_QUESTION (1 << 20)

bool elicit_is_supported(const json_t *capabilities)
{
    const json_t *modes = json_object_get(capabilities, "elicitation");

    return json_is_object(modes) && (json_object_get(modes, "form") || !json_object_get(modes, "url"));
}

/* `enumNames` is the one way to label choices that every protocol version with elicitation has. */
static json_t *form_for(const json_t *question)
{
    struct prompt_style style = { .chinese = prompt_style().chinese };
    json_t *choices = json_object_get(question, "choices"), *labels = json_array();
    auto_buf message = { 0 };

    prompt_describe(&message, question, style);
    for (size_t i = 0; i < json_array_size(choices); i++) {
        const char *choice = json_string_value(json_array_get(choices, i));
        const char *label = prompt_words("choice.", text_or(choice, ""), style.chinese);

        json_array_append_new(labels, json_string(text_or(label, choice)));
    }
    return json_pack("{ss s{ss s{s{ss sO so}} s[s]}}", "message",
                     message.failed ? NULL : message.data + strspn(message.data, "\n"), "requestedSchema", "type",
                     "object", "properties", "choice", "type", "string", "enum", choices, "enumNames", labels,
                     "required", "choice");
}

/* A run asks one question at a time, so any line ends the one before it. */
static int take_line(struct elicitation *state, struct wire *wire)
{
    auto_json *message = json_loadb(buf_text(&state->line), state->line.length, 0, NULL);
    json_t *form;

    buf_cut(&state->line, 0);
    elicit_withdraw(state, wire);
    if (!text_equal(json_text(message, "type"), "question")) {
        if (!message)
            return -EBADMSG;
        return 0;
    }
    form = form_for(message);
    if (!form)
        return -ENOMEM;
    state->request = wire_request(wire, "elicitation/create", form);
    state->question = json_incref(message);
    return 0;
}

int elicit_feed(struct elicitation *state, struct wire *wire, const char *bytes, size_t length)
{
    int r = 0;

    for (size_t i = 0; r == 0 && i < length; i++) {
        if (bytes[i] == '\n')
            r = take_line(state, wire);
        else if (state->line.length == MAX_QUESTION)
            r = -EMSGSIZE;
        else
            buf_add_char(&state->line, bytes[i]);
    }
    return r;
}

/* "" for anything but a clear answer. The run takes the safe choice then, and does not put it down to the user. */
static const char *choice_in(const json_t *response, const json_t *question)
{
    const json_t *result = json_object_get(response, "error") ? NULL : json_object_get(response, "result");
    const char *action = json_text(result, "action"), *choice = json_text(json_object_get(result, "content"), "choice");

    if (text_equal(action, "decline") || text_equal(action, "cancel"))
        return json_string_value(json_array_get(json_object_get(question, "choices"), 0));
    if (text_equal(action, "accept") && answer_by_name(question_json_choices(question), choice).status == ANSWER_GIVEN)
        return choice;
    return "";
}

void elicit_answer(struct elicitation *state, const json_t *response, int control)
{
    auto_json *answer = NULL;
    auto_buf line = { 0 };

    if (!state->question || json_integer_value(json_object_get(response, "id")) != state->request)
        return;
    answer =
        json_pack("{ss ss}", "id", json_text(state->question, "id"), "choice", choice_in(response, state->question));
    if (json_add_line(&line, answer) < 0 || write_all(control, line.data, line.length) < 0)
        shutdown(control, SHUT_RDWR);
    json_decref(take_pointer(&state->question));
}

void elicit_withdraw(struct elicitation *state, struct wire *wire)
{
    if (!state->question)
        return;
    wire_notify(wire, "notifications/cancelled",
                json_pack("{sI ss}", "requestId", state->request, "reason", "the question is no longer open"));
    json_decref(take_pointer(&state->question));
}

void elicit_free(struct elicitation *state)
{
    buf_free(&state->line);
    json_decref(take_pointer(&state->question));
}
