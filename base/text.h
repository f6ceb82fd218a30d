/* Comparisons and bounded copies of C strings. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* What the name of a shell's variable may hold. */
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

/* Returns what follows `prefix`, or NULL if `text` does not start with it. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);

    if (strncmp(text, prefix, length) != 0)
        return NULL;
    return text + length;
}

static inline bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);

    return length >= tail && text_equal(text + length - tail, suffix);
}

/* Whether `word` is one of the space-separated words of `list`. */
static inline bool word_in_list(const char *word, const char *list)
{
    if (!*word)
        return false;
    for (const char *at = list; (at = strchr(at, *word)); at++) {
        size_t same = 0;

        if (at > list && at[-1] != ' ')
            continue;
        while (word[same] && word[same] != ' ' && word[same] == at[same])
            same++;
        if (!word[same] && (at[same] == ' ' || !at[same]))
            return true;
    }
    return false;
}

/* Copies as much as fits, always terminated. Returns whether all of it did. */
static inline bool copy_text(char *to, size_t size, const char *from)
{
    size_t length = strnlen(from, size - 1);

    memmove(to, from, length);
    to[length] = '\0';
    return from[length] == '\0';
}

/* `text`, or `fallback` if that is NULL. */
static inline const char *text_or(const char *text, const char *fallback)
{
    if (text)
        return text;
    return fallback;
}

/* Replaces `*text` by a copy in the unused end of `room`. NULL stays as it is. False if it does not fit. */
static inline bool keep_text_in(char *room, size_t size, size_t *used, const char **text)
{
    size_t length;

    if (!*text)
        return true;
    length = strlen(*text) + 1;
    if (length > size - *used)
        return false;
    *text = memcpy(room + *used, *text, length);
    *used += length;
    return true;
}
