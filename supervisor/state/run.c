#include "supervisor/state/run.h"

#include "base/escape.h"
#include "base/output.h"
#include "policy/refusal/grants.h"
#include "policy/risk/always.h"
#include "store/agents/task_answers.h"
#include "supervisor/setup/save.h"

bool run_is_audited(const struct run *run)
{
    return run->setup->settings.audit == AUDIT_DECISIONS || !run->shared->log.failure;
}

void run_apply_grants(const struct run *run)
{
    struct error error;

    for (const struct grant *grant; (grant = ledger_next_grant(run->ledger));)
        if (grant_apply(run->policy, &run->setup->world, grant, &error) < 0)
            log_notice("%s", error.text);
}

void run_store_answer(const struct run *run, const struct grant *grant, enum choice choice)
{
    const struct world *world = &run->setup->world;
    struct error error;
    int r = 0;

    if (choice == CHOICE_THIS_TASK)
        r = task_answer_store(world, run->request->task.name, grant);
    if (r < 0)
        log_notice("the answer holds for this run only, as stile's state folder cannot be written: %s", strerror(-r));
    if (choice == CHOICE_ALWAYS && save_grant(world, grant, &error) < 0)
        log_notice("%s", error.text);
}

void run_note_skip(const struct run *run, const struct question *question, const struct answer *answer,
                   enum remedy_kind remedy)
{
    auto_buf command = { 0 }, cause = { 0 };

    quote_command(&command, question->argv.items);
    buf_printf(&cause, "%s, and %s", buf_text(&question->reason), answer_explanation(answer));
    tally_add(&run->shared->skipped, &(struct refusal){ .op = OP_EXEC,
                                                        .path = buf_text(&command),
                                                        .program = "",
                                                        .cause = buf_text(&cause),
                                                        .remedy.kind = remedy,
                                                        .remedy.detail = question->always.data,
                                                        .argv = question->argv.items });
}

static void add_to_allowlist(const struct run *run, const struct question *question)
{
    struct ledger_entry entry;
    char digest[HASH_SIZE];
    struct error error;

    if (save_entry(&run->setup->world, "allow", buf_text(&question->prefix), &error) < 0)
        log_notice("%s", error.text);
    if (ledger_entry_for_command(&entry, CHOICE_ALLOWLIST, question->argv.items, digest))
        ledger_note(run->ledger, &entry);
}

static void allow_always(const struct run *run, const struct question *question)
{
    struct ledger_entry entry = ledger_entry_for_always(question->project, buf_text(&question->always));
    struct error error;

    if (save_project_entry(&run->setup->world, question->project, ALWAYS_KEY, entry.text, &error) < 0)
        log_notice("the answer holds for this run only: %s", error.text);
    ledger_note(run->ledger, &entry);
}

bool run_settle_risk(const struct run *run, const struct question *question, const struct answer *answer)
{
    if (answer->choice == CHOICE_ALLOWLIST)
        add_to_allowlist(run, question);
    if (answer->choice == CHOICE_ALWAYS)
        allow_always(run, question);
    if (answer->choice != CHOICE_SKIP)
        return true;
    if (answer->status == ANSWER_GIVEN || answer->status == ANSWER_WITHDRAWN)
        run_note_skip(run, question, answer, REMEDY_NONE);
    else
        run_note_skip(run, question, answer, REMEDY_ANSWER_RISK);
    return false;
}
