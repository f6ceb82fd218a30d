/* An owned list of strings, terminated like argv. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/buf.h"
#include "base/cleanup.h"

struct strv {
    char **items; /* NULL while the list is empty */
    size_t count;
};

#define auto_strv CLEANUP(strv_free) struct strv

void strv_free(struct strv *list);

/* Its items, which are never NULL here. */
static inline char *const *strv_items(const struct strv *list)
{
    static char *const none[] = { NULL };

    return list->items ? list->items : none;
}

/* Appends a copy of `text`. */
int strv_add(struct strv *list, const char *text);

/* Appends `text` itself, or frees it on failure. NULL counts as a failed allocation. */
int strv_adopt(struct strv *list, char *text);

/* Appends copies of all the strings of a NULL-terminated array. */
int strv_add_all(struct strv *list, char *const *texts);

/* The same for strings that each end with a NUL, as in /proc/PID/environ. */
int strv_add_packed(struct strv *list, const struct buf *packed);

bool strv_contains(const struct strv *list, const char *text);

/* The same for a NULL-terminated array. */
static inline bool words_contain(char *const *words, const char *word)
{
    for (; *words; words++)
        if (strcmp(*words, word) == 0)
            return true;
    return false;
}

void strv_sort(struct strv *list);

/* Like strv_contains(), and quicker, after strv_sort(). */
bool strv_sorted_contains(const struct strv *list, const char *text);
