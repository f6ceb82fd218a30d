#include "supervisor/wording/joined_remedy.h"

#include "base/text.h"
#include "policy/refusal/grants.h"

#define MAX_NAMED_IN_FOLDER 3

static void add(struct remedy *joined, const struct grant *grant)
{
    size_t kept = 0;

    for (size_t i = 0; i < joined->grant_count; i++)
        if (grant_covers(&joined->grants[i], grant))
            return;
    for (size_t i = 0; i < joined->grant_count; i++)
        if (!grant_covers(grant, &joined->grants[i]))
            joined->grants[kept++] = joined->grants[i];
    joined->grant_count = kept;
    if (joined->grant_count < MAX_REMEDY_GRANTS)
        joined->grants[joined->grant_count++] = *grant;
}

static bool is_one_of_many(const struct tally *tally, size_t first, const struct remedy *sample)
{
    struct remedy seen = { 0 };

    for (size_t i = first, count = tally->count; sample->folder && i < count; i++) {
        const struct remedy *remedy = &tally->entries[i].refusal.remedy;

        if (remedy->grant_count && text_equal(text_or(remedy->folder, ""), sample->folder))
            add(&seen, &remedy->grants[0]);
        if (seen.grant_count > MAX_NAMED_IN_FOLDER)
            return true;
    }
    return false;
}

struct remedy join_remedies(const struct tally *tally, size_t first, const struct remedy *sample)
{
    struct remedy joined = *sample;

    if (sample->kind == REMEDY_GRANT && !remedy_grants_writes(sample) && !remedy_grants_hosts(sample))
        return joined;
    joined.grant_count = 0;
    for (size_t i = first, count = tally->count; i < count; i++) {
        const struct remedy *remedy = &tally->entries[i].refusal.remedy;

        if (!remedies_are_alike(remedy, sample))
            continue;
        joined.is_unanswered |= remedy->is_unanswered;
        if (is_one_of_many(tally, first, remedy))
            add(&joined, &(struct grant){ .kind = GRANT_WRITE, .path = remedy->folder });
        for (size_t j = 0; j < remedy->grant_count; j++)
            add(&joined, &remedy->grants[j]);
    }
    return joined;
}
