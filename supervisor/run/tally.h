/* The denials of a run, in a fixed amount of memory that the front and the supervisor share. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TALLY_ENTRIES 200
#define TALLY_TEXT (512 * 1024)

/* All strings; "" where one does not apply. */
struct tally_texts {
    const char *op, *path, *program;
    const char *rule, *remedy;
    const char *grant; /* the path that --write would need */
};

struct tally_entry {
    struct tally_texts texts; /* they point into the tally, which both processes map at one address */
    _Atomic uint64_t count;
};

/* Entries are only appended, so the front may read without the lock while background jobs add. */
struct tally {
    pthread_mutex_t lock; /* among the front, the supervisor, and those of earlier tries */
    atomic_size_t count;
    _Atomic uint64_t omitted;
    size_t text_used;
    struct tally_entry entries[TALLY_ENTRIES];
    char text[TALLY_TEXT];
};

void tally_init(struct tally *tally);
void tally_add(struct tally *tally, const struct tally_texts *texts);

/* Whether two denials have one program and one cause. */
bool tally_alike(const struct tally_texts *a, const struct tally_texts *b);
