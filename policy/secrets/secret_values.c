#include "policy/secrets/secret_values.h"

#include <ctype.h>
#include <strings.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "policy/secrets/secrets.h"

#define MAX_VALUES 512
#define MAX_VALUE (16 * 1024)
#define SHORTEST 4
#define SHORTEST_LONG 8
#define BLANKS " \t\r\n"

/* What a switch such as USE_AUTH is set to. */
static const char *const plain_words[] = {
    "true", "false", "none", "null", "basic", "enabled", "disabled", "required"
};

static int add_value(struct strv *values, const char *value, size_t length)
{
    auto_free char *copy = strndup(value, length);

    if (!copy)
        return -ENOMEM;
    for (size_t i = 0; i < COUNT(plain_words); i++)
        if (strcasecmp(copy, plain_words[i]) == 0)
            return 0;
    if (values->count >= MAX_VALUES || strv_contains(values, copy))
        return 0;
    return strv_adopt(values, take_pointer(&copy));
}

int secret_values_learn(struct strv *values, const char *entry)
{
    size_t name_length = strcspn(entry, "="), length;
    const char *value = entry + name_length + 1;
    int r;

    if (!entry[name_length] || strnlen(value, SHORTEST) < SHORTEST || !is_secret_name(entry, name_length))
        return 0;
    length = strnlen(value, MAX_VALUE);
    r = add_value(values, value, length);
    /* A shell splits an unquoted variable at its blanks. */
    for (size_t at = 0, piece; r == 0 && at < length; at += piece + 1) {
        piece = strcspn(value + at, BLANKS);
        if (piece >= SHORTEST_LONG && piece < length)
            r = add_value(values, value + at, piece);
    }
    return r;
}

static bool is_whole_word(const char *text, const char *found, size_t length)
{
    return (found == text || !isalnum((unsigned char)found[-1])) && !isalnum((unsigned char)found[length]);
}

static void find(const struct strv *values, const char *text, size_t shortest, bool *hidden)
{
    for (size_t i = 0; i < values->count; i++) {
        size_t length = strlen(values->items[i]);

        for (const char *found = text; length >= shortest && (found = strstr(found, values->items[i])); found += length)
            if (length >= SHORTEST_LONG || is_whole_word(text, found, length))
                memset(hidden + (found - text), true, length);
    }
}

void secret_values_find(const struct strv *values, const char *text, bool *hidden)
{
    find(values, text, SHORTEST, hidden);
}

void secret_values_find_in_path(const struct strv *values, const char *path, bool *hidden)
{
    find(values, path, SHORTEST_LONG, hidden);
}
