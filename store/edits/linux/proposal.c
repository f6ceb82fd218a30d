#include "store/edits/linux/proposal.h"

#include "base/text.h"
#include "store/agents/agent_record.h"

#define PROPOSAL_FILE "proposal.json"

/* Tools adapt line ends to the file. NULL without memory, and for NULL. */
static char *without_returns(const char *text)
{
    auto_buf plain = { 0 };

    if (!text)
        return NULL;
    for (; *text; text++)
        if (*text != '\r')
            buf_add_char(&plain, *text);
    return buf_take(&plain);
}

static json_t *plain_json(const char *text)
{
    auto_free char *plain = without_returns(text);

    return json_bytes(plain);
}

static json_t *hash_json(const char *text)
{
    auto_free char *plain = without_returns(text);
    char hash[HASH_SIZE];

    if (!plain)
        return NULL;
    sha256_hex("", plain, strlen(plain), hash);
    return json_string(hash);
}

void proposal_save(const struct pending_edit *edit, const struct edit_account *account, const struct task_ref *task)
{
    auto_json *proposal = json_pack("{s[oo] so* so* so*}", "turn", json_bytes(text_or(task->name, "")),
                                    json_bytes(text_or(task->turn, "")), "contents", hash_json(account->contents),
                                    "old", plain_json(account->old_text), "new", plain_json(account->new_text));

    agent_record_save(edit->folder, PROPOSAL_FILE, proposal);
}

/* NULL if it has none. */
static json_t *load_proposal(const struct pending_edit *edit)
{
    json_t *proposal = NULL;

    agent_record_load(edit->folder, PROPOSAL_FILE, &proposal);
    return proposal;
}

static size_t count_in(const char *text, const char *part)
{
    size_t count = 0;

    for (; *part && (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

static enum evidence evidence_of_replacement(const char *was, const char *is, const char *old_text,
                                             const char *new_text)
{
    bool has_lost = count_in(is, old_text) < count_in(was, old_text);
    bool has_gained = count_in(is, new_text) > count_in(was, new_text);

    /* A tool may find the passage in spite of other quotes or white space. */
    if (!has_lost && !has_gained)
        return strstr(was, old_text) ? EVIDENCE_NONE : EVIDENCE_UNCLEAR;
    if ((has_lost || strstr(new_text, old_text)) && (has_gained || strstr(old_text, new_text)))
        return EVIDENCE_MADE;
    return EVIDENCE_UNCLEAR;
}

static enum evidence evidence_of(const json_t *proposal, const struct text_change *change)
{
    auto_free char *old_text = json_to_bytes(json_object_get(proposal, "old"));
    auto_free char *new_text = json_to_bytes(json_object_get(proposal, "new"));
    auto_free char *was = without_returns(change->was), *is = without_returns(change->is);
    const json_t *contents = json_object_get(proposal, "contents");

    if (contents) {
        auto_json *hash = hash_json(change->is);

        return json_equal(hash, contents) ? EVIDENCE_MADE : EVIDENCE_NONE;
    }
    if (!old_text || !new_text || !was || !is)
        return EVIDENCE_UNCLEAR;
    return evidence_of_replacement(was, is, old_text, new_text);
}

enum evidence proposal_evidence(const struct pending_edit *edit, const struct text_change *change)
{
    auto_json *proposal = load_proposal(edit);

    return evidence_of(proposal, change);
}

static enum evidence evidence_of_other(const struct pending_edit *other, const json_t *own,
                                       const struct text_change *change)
{
    auto_json *proposal = load_proposal(other);
    enum evidence evidence = evidence_of(proposal, change);
    bool is_same_turn = json_equal(json_object_get(proposal, "turn"), json_object_get(own, "turn"));

    /* Calls run side by side within a turn. One of another turn is far more likely to have been declined. */
    if (evidence == EVIDENCE_UNCLEAR && proposal && own && !is_same_turn)
        return EVIDENCE_NONE;
    return evidence;
}

enum evidence proposal_evidence_of_others(int edits, const struct pending_edit *edit, const struct text_change *change)
{
    enum evidence strongest = EVIDENCE_NONE;
    auto_json *own = load_proposal(edit);
    auto_strv names = { 0 };

    if (pending_edits_list(edits, &names) < 0)
        return EVIDENCE_UNCLEAR;
    for (size_t i = 0; i < names.count; i++) {
        auto_pending_edit other = NO_PENDING_EDIT;
        enum evidence evidence;

        if (text_equal(names.items[i], edit->name) || pending_edit_load(edits, names.items[i], &other) < 0 ||
            !pending_edit_find(&other, change->path))
            continue;
        evidence = evidence_of_other(&other, own, change);
        strongest = LARGER(strongest, evidence);
    }
    return strongest;
}
