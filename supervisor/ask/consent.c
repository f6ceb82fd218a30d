#include "supervisor/ask/consent.h"

#include <fnmatch.h>

#include "base/text.h"
#include "supervisor/ask/question.h"

/* From these on, only the shell can tell what a word will be. */
#define UNKNOWABLE "$`{~("

json_t *consent_describe(const struct risk *risk, char *const *argv, bool warns_of_home)
{
    json_t *words = json_words(argv);

    /* A wrapper such as xargs or sh -c brings words of its own. */
    if (!equal(risk->command.items[0], argv[0]))
        json_array_append_new(words, json_string("*"));
    return json_pack("{so so sb}", "reason", json_sprintf("it %s", risk->reason), "words", words, "home",
                     warns_of_home);
}

static bool may_become(const char *written, const char *word)
{
    size_t known = strcspn(written, UNKNOWABLE);
    auto_free char *pattern = format_text("%.*s%s", (int)known, written, written[known] ? "*" : "");

    return equal(written, word) || (pattern && fnmatch(pattern, word, 0) == 0);
}

static bool was_shown(const json_t *words, const char *word)
{
    for (size_t i = 0; word && i < json_array_size(words); i++) {
        const char *written = json_string_value(json_array_get(words, i));

        if (written && may_become(written, word))
            return true;
    }
    return false;
}

/* The same reason is not enough: with `source` or `eval`, the line's own shell runs commands that it does not show. */
static bool covers(const json_t *shown, const json_t *question)
{
    const json_t *argv = json_object_get(question, "argv");
    bool fits = equal(json_text(shown, "reason"), json_text(question, "reason"));

    /* An empty variable can turn an ordinary removal into this one. */
    if (question_has_caution(question, CAUTION_HOME) && !json_is_true(json_object_get(shown, "home")))
        return false;
    for (size_t i = 0; fits && i < json_array_size(argv); i++)
        fits = was_shown(json_object_get(shown, "words"), json_string_value(json_array_get(argv, i)));
    return fits;
}

const char *consent_choice(const struct consent *consent, const json_t *question)
{
    const char *kind = json_text(question, "kind");

    if (equal(kind, "outside") && consent->outside)
        return "outside";
    /* What a script does was not on show. */
    if (!equal(kind, "risk") || json_object_get(question, "scripted"))
        return NULL;
    for (size_t i = 0; i < json_array_size(consent->risks); i++)
        if (covers(json_array_get(consent->risks, i), question))
            return "run";
    return NULL;
}
