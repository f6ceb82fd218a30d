#include "tracer/linux/redirections.h"

#include <string.h>

#include "base/cleanup.h"

#define MAX_SOCKETS 8192
#define PER_SOCKET 4

struct record {
    uint64_t last_use;
    size_t count;
    struct redirection latest[PER_SOCKET]; /* the newest first */
};

static void forget_older_half(struct redirections *all)
{
    auto_number_map old = all->sockets;

    all->sockets = (struct number_map){ 0 };
    for (size_t i = 0; i < old.capacity; i++) {
        auto_free struct record *record = number_map_record_at(&old, i);
        uint64_t *slot = NULL;

        if (record && all->uses - record->last_use < MAX_SOCKETS / 2)
            slot = number_map_add(&all->sockets, old.slots[i].key);
        if (slot)
            *slot = (uintptr_t)take_pointer(&record);
    }
}

static size_t position_of(const struct record *record, const struct endpoint *used)
{
    size_t at = 0;

    while (used && at < record->count && !endpoint_equal(&record->latest[at].used, used))
        at++;
    return at;
}

static void put_first(struct record *record, const struct redirection *redirection)
{
    size_t replaced = SMALLER(position_of(record, &redirection->used), PER_SOCKET - 1);

    memmove(record->latest + 1, record->latest, replaced * sizeof(*record->latest));
    record->latest[0] = *redirection;
    record->count = LARGER(record->count, replaced + 1);
}

void redirections_note(struct redirections *all, ino_t socket, const struct redirection *redirection)
{
    struct record *record;

    pthread_mutex_lock(&all->lock);
    if (all->sockets.count >= MAX_SOCKETS)
        forget_older_half(all);
    record = number_map_add_record(&all->sockets, socket, sizeof(*record));
    if (record) {
        record->last_use = ++all->uses;
        put_first(record, redirection);
        all->has_any = true;
    }
    pthread_mutex_unlock(&all->lock);
}

bool redirections_find(struct redirections *all, ino_t socket, const struct endpoint *used, struct redirection *ret)
{
    struct record *record;
    bool is_found = false;

    pthread_mutex_lock(&all->lock);
    record = number_map_find_record(&all->sockets, socket);
    if (record) {
        size_t at = position_of(record, used);

        record->last_use = ++all->uses;
        is_found = at < record->count;
        if (is_found)
            *ret = record->latest[at];
    }
    pthread_mutex_unlock(&all->lock);
    return is_found;
}

void redirections_note_own(struct redirections *all, ino_t socket, const struct endpoint *own)
{
    struct record *record;

    pthread_mutex_lock(&all->lock);
    record = number_map_find_record(&all->sockets, socket);
    if (record)
        record->latest[0].own = *own;
    pthread_mutex_unlock(&all->lock);
}
