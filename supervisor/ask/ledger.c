#include "supervisor/ask/ledger.h"

#include "base/os/shared_lock.h"
#include "base/path.h"
#include "base/text.h"

void ledger_init(struct ledger *ledger, struct ledger_shared *shared)
{
    shared_lock_init(&shared->lock);
    *ledger = (struct ledger){ .shared = shared, .attempt = 1 };
}

static bool keep_text(struct ledger_shared *shared, const char **text)
{
    return keep_text_in(shared->text, LEDGER_TEXT, &shared->text_used, text);
}

bool ledger_note(const struct ledger *ledger, const struct ledger_entry *entry)
{
    struct ledger_shared *shared = ledger->shared;
    struct ledger_slot slot = { .entry = *entry, .attempt = ledger->attempt };
    bool fits;

    shared_lock(&shared->lock);
    fits = shared->count < LEDGER_ENTRIES && keep_text(shared, &slot.entry.text) &&
           keep_text(shared, &slot.entry.grant.path);
    if (fits) {
        shared->slots[shared->count] = slot;
        shared->count++;
    }
    pthread_mutex_unlock(&shared->lock);
    return fits;
}

/* A retry asks again about what was turned down, or was allowed just once. */
static bool ends_with_attempt(enum choice choice)
{
    return choice == CHOICE_DENY || choice == CHOICE_NO || choice == CHOICE_STOP || choice == CHOICE_ONCE;
}

static bool is_same_answer(const struct ledger *ledger, const struct ledger_slot *slot,
                           const struct ledger_entry *entry)
{
    if (slot->entry.kind != entry->kind || slot->entry.choice != entry->choice)
        return false;
    return !ends_with_attempt(entry->choice) || slot->attempt == ledger->attempt;
}

static bool is_same_subject(const struct ledger_entry *a, const struct ledger_entry *b)
{
    return a->number == b->number && grant_equal(&a->grant, &b->grant) &&
           text_equal(text_or(a->text, ""), text_or(b->text, ""));
}

bool ledger_has(const struct ledger *ledger, const struct ledger_entry *entry)
{
    for (size_t i = ledger->shared->count; i-- > 0;) {
        const struct ledger_slot *slot = &ledger->shared->slots[i];

        if (is_same_answer(ledger, slot, entry) && is_same_subject(&slot->entry, entry))
            return true;
    }
    return false;
}

bool ledger_has_as_latest(const struct ledger *ledger, const struct ledger_entry *entry)
{
    for (size_t i = ledger->shared->count; i-- > 0;) {
        const struct ledger_slot *slot = &ledger->shared->slots[i];

        if (is_same_answer(ledger, slot, entry))
            return is_same_subject(&slot->entry, entry);
    }
    return false;
}

bool ledger_spend(const struct ledger *ledger, const struct ledger_entry *entry)
{
    struct ledger_shared *shared = ledger->shared;
    bool found = false;

    shared_lock(&shared->lock);
    for (size_t i = 0; !found && i < shared->count; i++) {
        struct ledger_slot *slot = &shared->slots[i];

        found = slot->used_by < ledger->attempt && is_same_answer(ledger, slot, entry) &&
                is_same_subject(&slot->entry, entry);
        if (found)
            slot->used_by = ledger->attempt;
    }
    pthread_mutex_unlock(&shared->lock);
    return found;
}

const struct grant *ledger_next_grant(struct ledger *ledger)
{
    while (ledger->slots_read < ledger->shared->count) {
        const struct ledger_entry *entry = &ledger->shared->slots[ledger->slots_read++].entry;

        if ((entry->kind == QUESTION_WRITE || entry->kind == QUESTION_GIT) && entry->choice == CHOICE_THIS_RUN)
            return &entry->grant;
    }
    return NULL;
}

bool ledger_entry_for_command(struct ledger_entry *entry, enum choice choice, char *const *argv, char digest[HASH_SIZE])
{
    const char *program = choice == CHOICE_RUN ? path_name(argv[0]) : argv[0];
    auto_buf words = { 0 };

    buf_add(&words, program, strlen(program) + 1);
    for (argv++; *argv; argv++)
        buf_add(&words, *argv, strlen(*argv) + 1);
    if (words.failed)
        return false;
    sha256_hex("", words.data, words.length, digest);
    *entry = (struct ledger_entry){ .kind = QUESTION_RISK, .choice = choice, .text = digest };
    return true;
}

void ledger_note_process(const struct ledger *ledger, const struct process_entry *entry)
{
    struct ledger_shared *shared = ledger->shared;

    shared_lock(&shared->lock);
    shared->processes[shared->process_count % LEDGER_PROCESSES] = *entry;
    shared->process_count++;
    pthread_mutex_unlock(&shared->lock);
}

struct process_entry ledger_find_process(const struct ledger *ledger, enum risk_kind risk,
                                         const struct process_id *processes, size_t count)
{
    struct ledger_shared *shared = ledger->shared;
    struct process_entry found = { .standing = PROCESS_UNKNOWN };
    size_t total;

    shared_lock(&shared->lock);
    total = shared->process_count;
    for (size_t age = 1; !found.standing && age <= SMALLER(total, LEDGER_PROCESSES); age++) {
        const struct process_entry *entry = &shared->processes[(total - age) % LEDGER_PROCESSES];

        if (entry->risk == risk && process_is_among(entry->process, processes, count))
            found = *entry;
    }
    pthread_mutex_unlock(&shared->lock);
    return found;
}
