/*
 * Who has been let in. A one-time code buys a token, which lives only in the memory of the server and of one tab. Any
 * thread may call these.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/os/token.h"

/* The oldest gives way to a new one. */
#define MAX_CODES 8
#define MAX_PASSES 64

/* For so long after its tab was last heard of, the code for a reload works. */
#define RELOAD_SECONDS 30

struct code {
    char text[RANDOM_TOKEN_SIZE];
    int64_t deadline;
};

struct pass {
    char token[RANDOM_TOKEN_SIZE];
    struct code reload; /* which the tab hands to the page that replaces it */
};

struct access {
    pthread_mutex_t lock;
    struct code codes[MAX_CODES];
    size_t codes_made;
    struct pass passes[MAX_PASSES];
};

#define NO_ACCESS                         \
    {                                     \
        .lock = PTHREAD_MUTEX_INITIALIZER \
    }

int access_make_code(struct access *access, int seconds, struct code *ret);

/* Uses the code up, and that of a reload also its token. -EACCES if it is wrong, used or too old. */
int access_redeem(struct access *access, const char *code, struct pass *ret);

/* Whether the token is good. Its tab then counts as heard of. */
bool access_admits(struct access *access, const char *token);
