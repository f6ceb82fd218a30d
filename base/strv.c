#include "base/strv.h"

#include "base/text.h"

void strv_free(struct strv *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strv){ 0 };
}

int strv_adopt(struct strv *list, char *text)
{
    if (!text || array_grow(&list->items, list->count + 1, sizeof(*list->items)) < 0) {
        free(text);
        return -ENOMEM;
    }
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
    return 0;
}

int strv_add(struct strv *list, const char *text)
{
    return strv_adopt(list, strdup(text));
}

int strv_add_all(struct strv *list, char *const *texts)
{
    for (; texts && *texts; texts++)
        if (strv_add(list, *texts) < 0)
            return -ENOMEM;
    return 0;
}

int strv_add_packed(struct strv *list, const struct buf *packed)
{
    for (size_t at = 0; at < packed->length; at += strlen(packed->data + at) + 1)
        if (strv_add(list, packed->data + at) < 0)
            return -ENOMEM;
    return 0;
}

bool strv_contains(const struct strv *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->items[i], text))
            return true;
    return false;
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strv_sort(struct strv *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof(*list->items), compare_items);
}

bool strv_sorted_contains(const struct strv *list, const char *text)
{
    return list->count && bsearch(&text, list->items, list->count, sizeof(text), compare_items);
}
