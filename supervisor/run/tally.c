#include "supervisor/run/tally.h"

#include "base/os/shared_lock.h"
#include "base/text.h"

bool tally_alike(const struct tally_texts *a, const struct tally_texts *b)
{
    return equal(a->program, b->program) && equal(a->rule, b->rule) && equal(a->remedy, b->remedy);
}

static const char *keep(struct tally *tally, const char *text)
{
    size_t size = strlen(text) + 1;
    char *kept = tally->text + tally->text_used;

    if (size > TALLY_TEXT - tally->text_used)
        return NULL;
    tally->text_used += size;
    return memcpy(kept, text, size);
}

static bool append(struct tally *tally, const struct tally_texts *texts)
{
    struct tally_texts kept = { keep(tally, texts->op),   keep(tally, texts->path),   keep(tally, texts->program),
                                keep(tally, texts->rule), keep(tally, texts->remedy), keep(tally, texts->grant) };

    if (!kept.op || !kept.path || !kept.program || !kept.rule || !kept.remedy || !kept.grant)
        return false;
    tally->entries[tally->count].texts = kept;
    tally->entries[tally->count].count = 1;
    tally->count++;
    return true;
}

static void add(struct tally *tally, const struct tally_texts *texts)
{
    bool cause_known = false;

    for (size_t i = 0; i < tally->count; i++) {
        struct tally_entry *entry = &tally->entries[i];

        if (!equal(entry->texts.program, texts->program) || !equal(entry->texts.rule, texts->rule))
            continue;
        cause_known = true;
        if (equal(entry->texts.op, texts->op) && equal(entry->texts.path, texts->path)) {
            entry->count++;
            return;
        }
    }
    /* A flood may fill half of the room, so that it hides no later denial of another kind. */
    if (tally->count >= (cause_known ? TALLY_ENTRIES / 2 : TALLY_ENTRIES) || !append(tally, texts))
        tally->omitted++;
}

void tally_init(struct tally *tally)
{
    shared_lock_init(&tally->lock);
}

void tally_add(struct tally *tally, const struct tally_texts *texts)
{
    shared_lock(&tally->lock);
    add(tally, texts);
    pthread_mutex_unlock(&tally->lock);
}
