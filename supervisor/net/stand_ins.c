#include "supervisor/net/stand_ins.h"

#include "base/cleanup.h"
#include "base/number_map.h"
#include "base/text.h"

#define PREFIX_BITS 112
#define MAX_PROBES 16

/* 198.19.0.0/16 is set aside for benchmarks, and the other is a private network. Neither is routed. */
static const struct ip_address prefixes[] = {
    [false] = { { [10] = 0xFF, 0xFF, 198, 19 } },
    [true] = { { 0xFD, 0x73, 0x74, 0x69, 0x6C, 0x65 } },
};

/* Some programs take an address that ends in 0 or 255 for that of a network. */
static size_t next_slot(uint64_t *hash)
{
    size_t slot;

    do {
        *hash = hash_bytes(*hash, "", 1);
        slot = *hash % STAND_IN_SLOTS;
    } while (slot % 256 == 0 || slot % 256 == 255);
    return slot;
}

static bool is_same_meaning(const struct resolved_name *a, const struct resolved_name *b)
{
    if (a->is_ipv6 != b->is_ipv6 || a->is_looked_up != b->is_looked_up || !text_equal(a->name, b->name))
        return false;
    return !a->is_looked_up || ip_equal(&a->address, &b->address);
}

static int store(struct resolved_name **slot, const struct resolved_name *meaning)
{
    if (!*slot)
        *slot = malloc(sizeof(**slot));
    if (!*slot)
        return -ENOMEM;
    **slot = *meaning;
    return 0;
}

int stand_in_make(struct stand_ins *all, const struct resolved_name *meaning, struct ip_address *ret)
{
    uint64_t hash = hash_bytes(meaning->is_ipv6, meaning->name, strlen(meaning->name));
    bool is_there = false;
    size_t slot = 0;
    int r = 0;

    if (meaning->is_looked_up)
        hash = hash_bytes(hash, &meaning->address, sizeof(meaning->address));
    pthread_mutex_lock(&all->lock);
    for (int probe = 0; probe < MAX_PROBES && !is_there; probe++) {
        slot = next_slot(&hash);
        if (!all->slots[slot])
            break;
        is_there = is_same_meaning(all->slots[slot], meaning);
    }
    if (!is_there)
        r = store(&all->slots[slot], meaning);
    pthread_mutex_unlock(&all->lock);
    *ret = prefixes[meaning->is_ipv6];
    ret->bytes[14] = (uint8_t)(slot >> 8);
    ret->bytes[15] = (uint8_t)slot;
    return r;
}

/* With the lock. */
static struct resolved_name *meaning_of(const struct stand_ins *all, const struct ip_address *stand_in)
{
    struct resolved_name *meaning = all->slots[stand_in->bytes[14] << 8 | stand_in->bytes[15]];

    if (!meaning || !ip_has_prefix(stand_in, &prefixes[meaning->is_ipv6], PREFIX_BITS))
        return NULL;
    return meaning;
}

bool stand_in_find(struct stand_ins *all, const struct ip_address *stand_in, struct resolved_name *ret)
{
    const struct resolved_name *meaning;

    pthread_mutex_lock(&all->lock);
    meaning = meaning_of(all, stand_in);
    if (meaning)
        *ret = *meaning;
    pthread_mutex_unlock(&all->lock);
    return meaning;
}

void stand_in_settle(struct stand_ins *all, const struct ip_address *stand_in, const struct resolved_name *meaning)
{
    struct resolved_name *stored;

    pthread_mutex_lock(&all->lock);
    stored = meaning_of(all, stand_in);
    if (stored && is_same_meaning(stored, meaning))
        *stored = *meaning;
    pthread_mutex_unlock(&all->lock);
}

static struct resolved_name **seen_slot(struct stand_ins *all, const struct ip_address *address)
{
    return &all->seen[hash_bytes(0, address, sizeof(*address)) % SEEN_SLOTS];
}

void seen_name_note(struct stand_ins *all, const struct resolved_name *meaning)
{
    pthread_mutex_lock(&all->lock);
    store(seen_slot(all, &meaning->address), meaning);
    pthread_mutex_unlock(&all->lock);
}

bool seen_name_find(struct stand_ins *all, const struct ip_address *address, struct resolved_name *ret)
{
    const struct resolved_name *seen;
    bool is_found;

    pthread_mutex_lock(&all->lock);
    seen = *seen_slot(all, address);
    is_found = seen && ip_equal(&seen->address, address);
    if (is_found)
        *ret = *seen;
    pthread_mutex_unlock(&all->lock);
    return is_found;
}
