/* A list of things to tell about paths, which keeps only as many as anybody would read. */
#pragma once

#include "base/buf.h"

#define MAX_PATH_MESSAGES 50

struct path_message {
    char *path;
    char *detail; /* or NULL */
};

struct path_messages {
    struct path_message items[MAX_PATH_MESSAGES];
    size_t kept, count;
};

/* Takes over `detail`. A path that the list has already is passed over, unless it comes with a new detail. */
void path_messages_add(struct path_messages *messages, const char *path, char *detail);
void path_messages_free(struct path_messages *messages);
