/* The keys that hold a number: which values each takes, and how a size is read and written. */
#pragma once

#include <stdint.h>

#include "policy/settings/settings.h"

#define SMALLEST_SIZE (1LL << 20)
#define LARGEST_SIZE (1LL << 50)
/* The most process ids that Linux can have. */
#define LARGEST_COUNT 4194304

static inline bool key_holds_number(const struct key *key)
{
    return key->type == KEY_SECONDS || key->type == KEY_NUMBER || key->type == KEY_COUNT || key->type == KEY_SIZE;
}

/* The number that `value` gives such a key. A size is read from its `text`, if it has one. */
int number_read(const struct key *key, const struct value *value, double *ret, struct error *error);

/* For comparing two numbers of a key: infinity where 0 means no limit. */
double number_rank(const struct key *key, double number);

struct size_text {
    char text[24];
};

/* As in 200M or 1.5G. It reads back as the same number. */
struct size_text size_text(uint64_t bytes);
