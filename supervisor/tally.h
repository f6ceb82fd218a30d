/* A run's refused calls, or its skipped commands, in a fixed amount of memory that its processes share. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#include "policy/op.h"
#include "policy/remedy.h"

#define TALLY_ENTRIES 200
#define TALLY_ROOM (512 * 1024)

struct refusal {
    enum op op;
    const char *call;    /* for OP_CALL */
    const char *path;    /* for a skipped command, its shell line */
    const char *host;    /* under host rules; else NULL */
    int port;            /* of that, or 0 */
    const char *program; /* "" for a skipped command */
    const char *cause;   /* as a clause */
    struct remedy remedy;
    struct grant grant; /* that would have let this one call through */
    bool is_harmless;   /* so it is told only if the command fails */
    char *const *argv;  /* of a skipped command; else NULL */
};

struct tally_entry {
    struct refusal refusal; /* it points into the tally, which all processes map at one address */
    _Atomic uint64_t count;
};

/* Entries are only appended, so the front may read without the lock while background jobs add. */
struct tally {
    pthread_mutex_t lock;
    atomic_size_t count;
    _Atomic uint64_t omitted;
    struct tally_entry entries[TALLY_ENTRIES];
    size_t room_used;
    _Alignas(char *) char room[TALLY_ROOM];
};

/* For one that is zeroed. */
void tally_init(struct tally *tally);

/* Counts the refusal, and keeps a copy if it is a new one. Returns whether it has kept one. */
bool tally_add(struct tally *tally, const struct refusal *refusal);

/* Whether two refusals have one program, one cause and one piece of advice. */
bool refusals_are_alike(const struct refusal *a, const struct refusal *b);
