#include "supervisor/ask/question.h"

#include "base/clock.h"
#include "base/text.h"
#include "supervisor/ask/prompt.h"

static const char *const endings[][2] = {
    [ENDING_NOBODY] = { "nobody", "there was nobody to ask" },
    [ENDING_ANSWERED] = { NULL, "the user said no" },
    [ENDING_TIMEOUT] = { "timeout", "no answer came in time" },
    [ENDING_WITHDRAWN] = { "withdrawn", "the question was withdrawn" },
    [ENDING_CLOSED] = { "closed", "whoever was asked has gone" },
    [ENDING_MALFORMED] = { "malformed", "the answer was malformed" },
};

json_t *question_new(const char *kind, const char *choices, char *const *argv, const char *cwd, const char *reason)
{
    json_t *list = json_array();

    for (size_t length; *choices; choices += length + (choices[length] == ' ')) {
        length = strcspn(choices, " ");
        json_array_append_new(list, json_stringn(choices, length));
    }
    return json_pack("{ss ss ss so so so so}", "type", "question", "id", "", "kind", kind, "argv",
                     argv ? json_words(argv) : json_array(), "cwd", json_bytes(cwd ? cwd : ""), "reason",
                     json_bytes(reason), "choices", list);
}

const char *caution_text(const char *key)
{
    char name[64];

    snprintf(name, sizeof(name), "caution.%s", key);
    return prompt_words(name, false);
}

bool question_has_caution(const json_t *question, const char *key)
{
    auto_strv keys = { 0 };

    return json_to_words(json_object_get(question, "cautions"), &keys) == -ENOMEM || strv_contains(&keys, key);
}

void question_add_caution(json_t *question, const char *key)
{
    const char *before = json_text(question, "warning");

    if (!json_object_get(question, "cautions"))
        json_object_set_new(question, "cautions", json_array());
    json_array_append_new(json_object_get(question, "cautions"), json_string(key));
    json_object_set_new(question, "warning", json_sprintf("%s%s%s", before, *before ? "; " : "", caution_text(key)));
}

bool question_offers(const json_t *question, const char *choice)
{
    const json_t *offered;
    size_t i;

    json_array_foreach(json_object_get(question, "choices"), i,
                       offered) if (json_is_string(offered) && equal(json_string_value(offered), choice)) return true;
    return false;
}

struct answer question_safe_answer(const json_t *question, enum ending ending)
{
    const char *safe = json_string_value(json_array_get(json_object_get(question, "choices"), 0));
    struct answer answer = { ending };

    copy_text(answer.choice, sizeof(answer.choice), safe ? safe : "");
    return answer;
}

struct answer question_answer(const json_t *question, const char *choice)
{
    struct answer answer = { ENDING_ANSWERED };

    if (!question_offers(question, choice))
        return question_safe_answer(question, ENDING_MALFORMED);
    copy_text(answer.choice, sizeof(answer.choice), choice);
    return answer;
}

bool patience_over(const struct patience *patience, enum ending *ret)
{
    bool withdrawn = patience->withdrawn && patience->withdrawn(patience->context);

    if (!withdrawn && ms_until(patience->deadline) != 0)
        return false;
    *ret = withdrawn ? ENDING_WITHDRAWN : ENDING_TIMEOUT;
    return true;
}

const char *answer_source(const struct answer *answer)
{
    return answer->ending == ENDING_ANSWERED ? answer->channel : endings[answer->ending][0];
}

const char *answer_excuse(const struct answer *answer)
{
    return endings[answer->ending][1];
}
