/* The question about changes by git that cannot be held back, and so cannot be shown. */
#include "base/os/linux/proc.h"
#include "base/text.h"
#include "supervisor/guard/guard.h"
#include "supervisor/guard/review.h"
#include "supervisor/wording/refusals.h"

/* They would report success before a draft is settled, as they may write no index; or they read their files back. */
#define IMPATIENT_COMMANDS "apply am clean checkout-index"

/* Only from another source than the index does it leave the index alone. */
static bool restores_from_source(const struct review *review)
{
    auto_strv argv = { 0 };

    if (!text_equal(review->member.subcommand, "restore") || process_arguments(review->member.process.pid, &argv) < 0)
        return false;
    for (size_t i = 0; i < argv.count; i++) {
        const char *word = argv.items[i];

        if (after_prefix(word, "--so") || (*word == '-' && word[1] != '-' && strchr(word, 's')))
            return true;
    }
    return false;
}

bool review_cannot_wait(const struct review *review)
{
    const struct proposal *proposal = review->proposal;
    enum op op = proposal->denial->op;

    if (!review->member.is_git || review->kind != GUARDED_TRACKED || proposal->is_blocked || op == OP_RMDIR)
        return false;
    if (op == OP_RENAME && !S_ISREG(proposal->at->st.st_mode))
        return true;
    /* With --file. It sets the mode of its lock by name. */
    if (text_equal(review->member.subcommand, "config"))
        return !policy_allows(review->guard->run->policy, proposal->at->path, NEED_CONTENT);
    if (!word_in_list(review->member.subcommand, IMPATIENT_COMMANDS) && !restores_from_source(review))
        return false;
    return op != OP_DELETE || !review_dismantles(review);
}

static struct answer ask_ahead(const struct review *review, const struct grant *grant, struct buf *cause)
{
    const struct setup *setup = review->guard->run->setup;
    const struct denial *denial = review->proposal->denial;
    const struct rule *rule = review->ruling.rule;
    auto_question question;

    describe_ruling(cause, setup, &review->ruling);
    guard_begin_question(&question, QUESTION_WRITE, review->caller);
    buf_printf(&question.reason, "it wants to change %s, but %s", shown_path(setup, denial->path), buf_text(cause));
    question.op = denial->op;
    question.path = denial->path;
    question.grants[question.grant_count++] = *grant;
    question.cautions[CAUTION_UNSEEN] = true;
    if (rule->pattern[rule->fixed])
        question.choices &= ~OFFER(CHOICE_THIS_RUN);
    return guard_ask(review->guard, review->caller, &question);
}

enum reaction review_ahead(struct review *review)
{
    struct guard *guard = review->guard;
    const struct grant grant = { .kind = GRANT_WRITE, .path = review->ruling.rule->path };
    /* For as long as this process lives: a later one with its number has another time of starting. */
    const struct ledger_entry once = { .kind = QUESTION_WRITE,
                                       .choice = CHOICE_ONCE,
                                       .grant = grant,
                                       .number = review->member.process.started << 32 |
                                                 (uint32_t)review->member.process.pid };
    struct denial denial = *review->proposal->denial;
    auto_buf cause = { 0 };
    struct answer answer;

    if (ledger_has(guard->run->ledger, &once))
        return REACTION_PASS;
    answer = ask_ahead(review, &grant, &cause);
    if (caller_is_interrupted(review->caller))
        return review_answer(review, guard_refusal(review->caller));
    if (answer.choice == CHOICE_THIS_RUN)
        guard_grant_for_run(guard, &grant);
    if (answer.choice == CHOICE_THIS_RUN || (answer.choice == CHOICE_ONCE && ledger_note(guard->run->ledger, &once)))
        return REACTION_JUDGE_ANEW;
    if (answer.status != ANSWER_NOBODY)
        guard->run->shared->has_declined = true;
    buf_printf(&cause, ", and %s", answer_explanation(&answer));
    denial.detail = buf_text(&cause);
    denial.is_final = true;
    if (guard->run->asker->for_agent)
        denial.advice = ADVICE_FOR_AGENT;
    guard_on_denial(guard, review->caller, &denial);
    return review_answer(review, -EROFS);
}
