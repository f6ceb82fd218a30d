/* Keeps secrets out of the records and questions that stile stores. Safe from many threads. */
#pragma once

#include <pthread.h>

#include "base/json.h"

struct masking {
    struct strv given;   /* the secret values in stile's own environment; it never changes */
    struct strv lowered; /* the same in lower case, as they are in a host's name */
    pthread_mutex_t lock;
    struct strv known; /* those, and the ones that the command's programs were given */
};

int masking_init(struct masking *masking);
void masking_free(struct masking *masking);

/* Notes the secret values among the entries of an environment. */
int masking_learn(struct masking *masking, char *const *entries);

/*
 * Masks a record of the log: `argv` by looks and by every known value, and its other texts by the given values. A
 * remedy loses its edits if they could show one of those.
 */
int masking_apply_to_record(struct masking *masking, json_t *record);

/* Masks by the given values alone, so that a command cannot hide from whoever is asked what it is about to do. */
int masking_apply_to_question(const struct masking *masking, json_t *question);
