#include "supervisor/tally.h"

#include "base/os/shared_lock.h"
#include "base/text.h"

bool refusals_are_alike(const struct refusal *a, const struct refusal *b)
{
    return text_equal(a->program, b->program) && text_equal(a->cause, b->cause) &&
           remedies_are_alike(&a->remedy, &b->remedy);
}

/* NULL once the room is used up. */
static void *take_room(struct tally *tally, size_t size, size_t alignment)
{
    size_t start = (tally->room_used + alignment - 1) / alignment * alignment;

    if (size > TALLY_ROOM - start)
        return NULL;
    tally->room_used = start + size;
    return tally->room + start;
}

/* Each replaces what it is given by a copy in the tally. NULL stays as it is. */
static bool keep_text(struct tally *tally, const char **text)
{
    return keep_text_in(tally->room, TALLY_ROOM, &tally->room_used, text);
}

static bool keep_words(struct tally *tally, char *const **words)
{
    const char **copy;
    size_t count = 0;

    if (!*words)
        return true;
    while ((*words)[count])
        count++;
    copy = take_room(tally, (count + 1) * sizeof(*copy), sizeof(*copy));
    if (!copy)
        return false;
    for (size_t i = 0; i <= count; i++) {
        copy[i] = (*words)[i];
        if (!keep_text(tally, &copy[i]))
            return false;
    }
    *words = (char *const *)copy;
    return true;
}

static bool append(struct tally *tally, struct refusal refusal)
{
    const char **texts[] = { &refusal.call,       &refusal.path,          &refusal.program,
                             &refusal.cause,      &refusal.grant.path,    &refusal.remedy.detail,
                             &refusal.remedy.key, &refusal.remedy.folder, &refusal.host };

    for (size_t i = 0; i < COUNT(texts); i++)
        if (!keep_text(tally, texts[i]))
            return false;
    for (size_t i = 0; i < refusal.remedy.grant_count; i++)
        if (!keep_text(tally, &refusal.remedy.grants[i].path))
            return false;
    if (!keep_words(tally, &refusal.argv))
        return false;
    tally->entries[tally->count].refusal = refusal;
    tally->entries[tally->count].count = 1;
    tally->count++;
    return true;
}

static bool is_same_call(const struct refusal *a, const struct refusal *b)
{
    return a->op == b->op && a->is_harmless == b->is_harmless &&
           text_equal(text_or(a->call, ""), text_or(b->call, "")) && text_equal(a->path, b->path);
}

static bool add(struct tally *tally, const struct refusal *refusal)
{
    size_t limit = TALLY_ENTRIES;

    for (size_t i = 0; i < tally->count; i++) {
        struct tally_entry *entry = &tally->entries[i];

        if (!text_equal(entry->refusal.program, refusal->program) || !text_equal(entry->refusal.cause, refusal->cause))
            continue;
        if (is_same_call(&entry->refusal, refusal)) {
            entry->count++;
            return false;
        }
        /* A flood may fill half of the entries, so that it hides no later refusal of another kind. */
        limit = TALLY_ENTRIES / 2;
    }
    if (tally->count < limit && append(tally, *refusal))
        return true;
    tally->omitted++;
    return false;
}

void tally_init(struct tally *tally)
{
    shared_lock_init(&tally->lock);
}

bool tally_add(struct tally *tally, const struct refusal *refusal)
{
    bool is_new;

    shared_lock(&tally->lock);
    is_new = add(tally, refusal);
    pthread_mutex_unlock(&tally->lock);
    return is_new;
}
