#include "store/log/masking.h"

#include <ctype.h>

#include "base/text.h"
#include "policy/secrets/secret_values.h"
#include "policy/secrets/secrets.h"

extern char **environ;

/* `cwd` and `projects` are not among them, as a run is found by those. */
static const char path_members[] = "path to host program rule reason targets grant";
static const char word_members[] = "argv prefix denials chain diff";

/* GOOGLE_APPLICATION_CREDENTIALS and its like name a file, and that is no secret. */
static bool names_a_file(const char *entry)
{
    const char *value = strchr(entry, '=');

    return value && value[1] == '/' && access(value + 1, F_OK) == 0;
}

static int learn(struct strv *values, char *const *entries)
{
    int r = 0;

    for (; r == 0 && entries && *entries; entries++)
        if (is_secret_name(*entries, strcspn(*entries, "=")) && !names_a_file(*entries))
            r = secret_values_learn(values, *entries);
    return r;
}

int masking_init(struct masking *masking)
{
    int r;

    *masking = (struct masking){ .lock = PTHREAD_MUTEX_INITIALIZER };
    r = learn(&masking->given, environ);
    if (r < 0 || !masking->given.count)
        return r;
    r = strv_add_all(&masking->lowered, masking->given.items);
    if (r < 0)
        return r;
    for (size_t i = 0; i < masking->lowered.count; i++)
        for (char *at = masking->lowered.items[i]; *at; at++)
            *at = (char)tolower((unsigned char)*at);
    return strv_add_all(&masking->known, masking->given.items);
}

void masking_free(struct masking *masking)
{
    strv_free(&masking->given);
    strv_free(&masking->lowered);
    strv_free(&masking->known);
}

int masking_learn(struct masking *masking, char *const *entries)
{
    int r;

    pthread_mutex_lock(&masking->lock);
    r = learn(&masking->known, entries);
    pthread_mutex_unlock(&masking->lock);
    return r;
}

/* Masks all the strings in `json`. */
static int mask_values(const struct strv *values, json_t *json, bool is_path)
{
    auto_free char *text = json_to_bytes(json), *masked = NULL;
    auto_json *replacement = NULL;
    int r = 0;

    for (size_t i = 0; r == 0 && i < json_array_size(json); i++)
        r = mask_values(values, json_array_get(json, i), is_path);
    for (void *at = json_object_iter(json); r == 0 && at; at = json_object_iter_next(json, at))
        r = mask_values(values, json_object_iter_value(at), is_path);
    if (!json_is_string(json))
        return r;
    if (text)
        masked = mask_secret_values(values, text, is_path);
    replacement = json_bytes(masked);
    if (!replacement)
        return -ENOMEM;
    if (json_string_set(json, json_string_value(replacement)) < 0)
        return -ENOMEM;
    return 0;
}

static int mask_members(const struct strv *values, json_t *question)
{
    int r = 0;

    for (void *at = json_object_iter(question); r == 0 && at; at = json_object_iter_next(question, at)) {
        bool is_path = word_in_list(json_object_iter_key(at), path_members);

        if (is_path || word_in_list(json_object_iter_key(at), word_members))
            r = mask_values(values, json_object_iter_value(at), is_path);
    }
    return r;
}

int masking_apply_to_question(const struct masking *masking, json_t *question)
{
    int r;

    if (!masking->given.count)
        return 0;
    r = mask_members(&masking->given, question);
    if (r == 0 && (json_object_get(question, "host") || json_object_get(question, "denials")))
        r = mask_members(&masking->lowered, question);
    return r;
}

static int mask_argv(struct masking *masking, json_t *record)
{
    auto_strv argv = { 0 }, masked = { 0 };
    int r = json_to_words(json_object_get(record, "argv"), &argv);

    if (r < 0 || !argv.count)
        return r;
    pthread_mutex_lock(&masking->lock);
    r = mask_secrets(argv.items, &masking->known, &masked);
    pthread_mutex_unlock(&masking->lock);
    if (r < 0)
        return r;
    if (json_object_set_new(record, "argv", json_words(masked.items)) < 0)
        return -ENOMEM;
    return 0;
}

int masking_apply_to_record(struct masking *masking, json_t *record)
{
    int r = mask_argv(masking, record);

    if (r < 0)
        return r;
    return masking_apply_to_question(masking, record);
}
