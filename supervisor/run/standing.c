#include "supervisor/run/standing.h"

#include "base/os/shared_lock.h"
#include "base/text.h"

void standing_init(struct standing_answers *answers)
{
    shared_lock_init(&answers->grants.lock);
    shared_lock_init(&answers->allowlisted.lock);
}

void standing_add(struct standing_list *list, const char *text)
{
    size_t size = strlen(text) + 1;

    shared_lock(&list->lock);
    if (size <= STANDING_TEXT - list->used) {
        memcpy(list->text + list->used, text, size);
        list->used += size;
    }
    pthread_mutex_unlock(&list->lock);
}

const char *standing_next(const struct standing_list *list, size_t *position)
{
    const char *text = list->text + *position;

    if (*position >= list->used)
        return NULL;
    *position += strlen(text) + 1;
    return text;
}

bool standing_has(const struct standing_list *list, const char *text)
{
    size_t position = 0;

    for (const char *entry; (entry = standing_next(list, &position));)
        if (equal(entry, text))
            return true;
    return false;
}
