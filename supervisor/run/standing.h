/*
 * The answers that hold for the rest of a run, in memory that its processes share. Each try has a supervisor of its
 * own, and an earlier one stays while it has background jobs.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define STANDING_TEXT (256 * 1024)

/* Strings, one after the other. They are only ever appended. */
struct standing_list {
    pthread_mutex_t lock;
    atomic_size_t used;
    char text[STANDING_TEXT];
};

struct standing_answers {
    struct standing_list grants;      /* `this-run` and `always` */
    struct standing_list allowlisted; /* whole commands, as shell lines */
    atomic_bool bulk_deletion;        /* `continue` */
    atomic_bool losses;               /* `this-run`, for what undo cannot keep */
};

void standing_init(struct standing_answers *answers);

/* What does not fit is left out, and so is asked about again by the next try. */
void standing_add(struct standing_list *list, const char *text);

/* The string at `*position`, which starts at 0 and is moved on; NULL if there is none yet. */
const char *standing_next(const struct standing_list *list, size_t *position);

bool standing_has(const struct standing_list *list, const char *text);
