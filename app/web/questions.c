/* The questions that wait, and their answers. */
#include "app/actions/question_queue.h"
#include "app/web/handlers.h"
#include "base/text.h"
#include "store/queue/queue.h"
#include "store/runs/runs.h"
#include "supervisor/ask/answer.h"
#include "supervisor/ask/prompt.h"
#include "supervisor/ask/prompt_words.h"
#include "supervisor/ask/question_json.h"

static const char *text_at(const json_t *list, size_t position)
{
    return text_or(json_string_value(json_array_get(list, position)), "");
}

/* The words of the terminal's prompt, so that a question reads the same in both. */
static json_t *words_of(const json_t *question, bool chinese)
{
    const json_t *choices = json_object_get(question, "choices"), *cautions = json_object_get(question, "cautions");
    const char *kind = json_text(question, "kind");
    json_t *labels = json_object(), *notes = json_array();

    for (size_t i = 0; i < json_array_size(choices); i++)
        json_object_set_new(labels, text_at(choices, i), json_string(choice_label(kind, text_at(choices, i), chinese)));
    for (size_t i = 0; i < json_array_size(cautions); i++)
        json_array_append_new(notes, json_string(prompt_words("caution.", text_at(cautions, i), chinese)));
    return json_pack("{ss* ss* so so}", "title", prompt_words("title.", kind, chinese), "reason",
                     prompt_reason(question, chinese), "choices", labels, "cautions", notes);
}

static json_t *keys_of(const json_t *question)
{
    const json_t *choices = json_object_get(question, "choices");
    json_t *keys = json_object();

    for (size_t i = 0; i < json_array_size(choices); i++)
        json_object_set_new(keys, text_at(choices, i),
                            json_sprintf("%c", choice_key(json_text(question, "kind"), text_at(choices, i))));
    return keys;
}

static void complete(json_t *question, const struct world *world)
{
    auto_close int folder = store_open_run(world, json_text(question, "run"));
    auto_json *start = store_read_start(folder);

    add_command_line(question, question);
    json_object_update_new(question, json_pack("{so s{so so} sO*}", "keys", keys_of(question), "words", "en",
                                               words_of(question, false), "zh", words_of(question, true), "projects",
                                               json_object_get(start, "projects")));
    if (!start)
        return;
    json_object_set_new(question, "origin", json_object());
    add_command_line(json_object_get(question, "origin"), start);
}

int get_questions(struct call *call, struct error *error)
{
    auto_world world = { 0 };
    auto_close int queue = open_question_queue(&world, error);
    json_t *pending;

    if (queue < 0)
        return queue;
    pending = queue_pending(queue);
    for (size_t i = 0; i < json_array_size(pending); i++)
        complete(json_array_get(pending, i), &world);
    return call_reply(call, error, "{so}", "questions", pending);
}

int post_answer(struct call *call, struct error *error)
{
    const char *id = json_text(call->given, "id"), *choice = json_text(call->given, "choice");
    auto_world world = { 0 };
    auto_json *question = NULL;
    auto_close int queue = open_question_queue(&world, error);
    int r;

    if (queue < 0)
        return queue;
    question = queue_find(queue, id);
    if (!question)
        return fail(error, -ENOENT, "that question no longer waits");
    if (answer_by_name(question_json_choices(question), choice).status != ANSWER_GIVEN)
        return fail(error, -EINVAL, "\"%.80s\" is not among its choices", choice);
    r = queue_answer(queue, id, choice);
    if (r < 0)
        return fail_with_cause(error, r, "cannot answer it");
    return 0;
}
