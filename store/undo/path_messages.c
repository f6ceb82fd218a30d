#include "store/undo/path_messages.h"

#include "base/text.h"

void path_messages_add(struct path_messages *messages, const char *path, char *detail)
{
    char *copy = NULL;

    for (size_t i = 0; i < messages->kept; i++) {
        const struct path_message *message = &messages->items[i];

        if (text_equal(message->path, path) && (!detail || (message->detail && text_equal(message->detail, detail)))) {
            free(detail);
            return;
        }
    }
    messages->count++;
    if (messages->kept < MAX_PATH_MESSAGES)
        copy = strdup(path);
    if (copy)
        messages->items[messages->kept++] = (struct path_message){ .path = copy, .detail = detail };
    else
        free(detail);
}

void path_messages_free(struct path_messages *messages)
{
    for (size_t i = 0; i < messages->kept; i++) {
        free(messages->items[i].path);
        free(messages->items[i].detail);
    }
    messages->kept = messages->count = 0;
}
