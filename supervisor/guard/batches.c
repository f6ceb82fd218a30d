/* Installs or refuses a batch of drafts as a whole. */

#include "base/text.h"
#include "supervisor/guard/guard.h"

/* These fail by themselves, and in their own words, if they cannot write the index. Others may report success. */
#define NEED_THEIR_INDEX "switch checkout restore reset merge rebase cherry-pick revert stash rm"

#define TOO_MUCH                                                                                                      \
    "it is read-only in the sandbox, and stile judges only closed files of up to 16 MiB, and up to 4,096 or 128 MiB " \
    "at once"

/* Returns the draft that has failed, with its `why`; or NULL. */
static struct draft *install_all(struct guard *guard, const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        struct draft *draft = &batch->drafts[i];

        buf_cut(&draft->why, 0);
        if (!draft_is_as_judged(draft)) {
            buf_add_text(&draft->why, "something else changed it while the question was open");
            return draft;
        }
    }
    for (size_t i = 0; i < batch->count; i++) {
        struct draft *draft = &batch->drafts[i];
        int r = draft_install(guard, &batch->owner, draft);

        if (r < 0) {
            buf_add_text(&draft->why, r == EDIT_UNKEPT ? "undo could not keep what is there" : strerror(-r));
            return draft;
        }
    }
    return NULL;
}

static void note_refusal(struct guard *guard, const struct batch *batch, const struct draft *draft, const char *cause,
                         const char *advice)
{
    struct denial denial = { .op = draft->op, .path = draft->path, .ruling = draft->ruling, .detail = cause };

    if (draft->ruling.verdict == VERDICT_ALLOW)
        denial = (struct denial){ .op = draft->op, .path = draft->path, .reason = cause };
    denial.advice = advice;
    guard_note_late_denial(guard, batch->owner.process.pid, batch->program, &denial);
}

static int refuse(struct guard *guard, const struct batch *batch, const struct settler *settler)
{
    struct git_invocation *invocation = batch->owner.invocation;
    bool is_at_index = !batch->drafts[batch->count - 1].is_of_call;
    bool gives_up = is_at_index && word_in_list(batch->owner.subcommand, NEED_THEIR_INDEX);
    bool has_restored;

    if (!settler->is_owner)
        guard->drafts.has_unheard_refusal = true;
    if (!invocation)
        return -EROFS;
    has_restored = guard_roll_back(guard, settler->is_owner ? settler->caller : NULL, invocation, true);
    if (!gives_up && (has_restored || is_at_index))
        git_invocation_stop(guard, invocation);
    return -EROFS;
}

static void note_declined(struct guard *guard, const struct batch *batch, const struct answer *answer)
{
    if (answer->status != ANSWER_NOBODY)
        guard->run->shared->has_declined = true;
    for (size_t i = 0; i < batch->count; i++) {
        auto_buf cause = { 0 };

        if (batch->drafts[i].standing != DRAFT_NEEDS_ANSWER)
            continue;
        draft_explain(&cause, guard->run->setup, &batch->drafts[i]);
        buf_printf(&cause, ", and %s", answer_explanation(answer));
        note_refusal(guard, batch, &batch->drafts[i], buf_text(&cause),
                     guard->run->asker->for_agent ? ADVICE_FOR_AGENT : NULL);
    }
}

int batch_settle(struct guard *guard, struct batch *batch, const struct settler *settler)
{
    struct answer answer = { .choice = CHOICE_ONCE };
    bool needs_answer = false;
    size_t bytes = 0;
    const struct draft *failed;

    for (size_t i = 0; i < batch->count; i++) {
        struct draft *draft = &batch->drafts[i];

        draft_judge(guard, draft);
        bytes += draft->before.length;
        needs_answer |= draft->standing == DRAFT_NEEDS_ANSWER;
        if (draft->standing == DRAFT_UNFIT || bytes > MAX_HELD_BYTES) {
            note_refusal(guard, batch, draft, TOO_MUCH, NULL);
            return refuse(guard, batch, settler);
        }
    }
    if (needs_answer)
        answer = batch_ask(guard, batch, settler);
    if (settler->caller && caller_is_interrupted(settler->caller))
        return -EINTR;
    if (answer.choice == CHOICE_DENY) {
        note_declined(guard, batch, &answer);
        return refuse(guard, batch, settler);
    }
    failed = install_all(guard, batch);
    if (!failed)
        return 0;
    note_refusal(guard, batch, failed, buf_text(&failed->why), "run it again once that is seen to");
    return refuse(guard, batch, settler);
}
