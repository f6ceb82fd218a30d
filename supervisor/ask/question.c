#include "supervisor/ask/question.h"

#include "base/debug.h"
#include "base/escape.h"
#include "base/text.h"
#include "policy/git/dirs.h"
#include "policy/risk/allowlist.h"
#include "policy/risk/always.h"
#include "supervisor/ask/prompt_words.h"
#include "supervisor/platform.h"
#include "supervisor/risk/always_answer.h"

static const struct {
    const char *name;
    unsigned choices;
} kinds[QUESTION_KINDS] = {
    [QUESTION_RISK] = { "risk", OFFER(CHOICE_SKIP) | OFFER(CHOICE_RUN) },
    [QUESTION_WRITE] = { "write", OFFER(CHOICE_DENY) | OFFER(CHOICE_ONCE) | OFFER(CHOICE_THIS_RUN) },
    [QUESTION_BULK_DELETE] = { "bulk-delete", OFFER(CHOICE_STOP) | OFFER(CHOICE_CONTINUE) },
    [QUESTION_CANNOT_UNDO] = { "cannot-undo", OFFER(CHOICE_STOP) | OFFER(CHOICE_ONCE) | OFFER(CHOICE_THIS_RUN) },
    [QUESTION_RETRY] = { "retry", OFFER(CHOICE_NO) | OFFER(CHOICE_OUTSIDE) },
    [QUESTION_OUTSIDE] = { "outside", OFFER(CHOICE_SKIP) | OFFER(CHOICE_OUTSIDE) },
    [QUESTION_GIT] = { "git", OFFER(CHOICE_NO) | OFFER(CHOICE_THIS_RUN) },
    [QUESTION_HOST] = { "host", OFFER(CHOICE_DENY) | OFFER(CHOICE_THIS_RUN) },
};

static const char *const choice_names[CHOICES] = {
    [CHOICE_SKIP] = "skip",
    [CHOICE_DENY] = "deny",
    [CHOICE_STOP] = "stop",
    [CHOICE_NO] = "no",
    [CHOICE_RUN] = "run",
    [CHOICE_ALLOWLIST] = "allowlist",
    [CHOICE_ONCE] = "once",
    [CHOICE_THIS_RUN] = "this-run",
    [CHOICE_ALWAYS] = "always",
    [CHOICE_CONTINUE] = "continue",
    [CHOICE_GRANT] = "grant",
    [CHOICE_OUTSIDE] = "outside",
    [CHOICE_THIS_TASK] = "this-task",
};

static const char *const caution_names[CAUTIONS] = {
    [CAUTION_RERUN] = "rerun",         [CAUTION_INPUT] = "input",
    [CAUTION_RISKY] = "risky",         [CAUTION_WRITABLE_ROOT] = "writable-root",
    [CAUTION_HOME] = "home",           [CAUTION_GIT] = "git",
    [CAUTION_LONG_DIFF] = "long-diff", [CAUTION_UNSEEN] = "unseen",
    [CAUTION_NAMED] = "named",
};

static const enum caution reach_cautions[] = {
    [REACHES_WRITABLE_ROOT] = CAUTION_WRITABLE_ROOT, [REACHES_HOME] = CAUTION_HOME
};

void question_init(struct question *question, enum question_kind kind, char *const *argv, const char *cwd)
{
    *question = (struct question){ .kind = kind, .choices = kinds[kind].choices };
    buf_add_text(&question->cwd, text_or(cwd, ""));
    question->has_failed = strv_add_all(&question->argv, argv) < 0;
}

void question_free(struct question *question)
{
    strv_free(&question->argv);
    buf_free(&question->cwd);
    buf_free(&question->reason);
    strv_free(&question->chain);
    stack_free(&question->stack);
    buf_free(&question->prefix);
    buf_free(&question->always);
    strv_free(&question->diff);
    while (question->target_count)
        free(question->targets[--question->target_count].path);
}

void question_add_target(struct question *question, struct risk_target target)
{
    invariant(question->target_count < MAX_QUESTION_TARGETS);
    question->targets[question->target_count++] = target;
    question->has_failed |= !target.path;
}

void question_add_reach(struct question *question, enum removal_reach reach)
{
    if (reach != REACHES_LESS)
        question->cautions[reach_cautions[reach]] = true;
}

/* Only a command that can be paused can be let through by itself. */
static bool has_closed_repository(const struct setup *setup)
{
    const struct strv *projects = &setup->policy.projects;

    for (size_t i = 0; platform_is(ABLE_TO_PAUSE) && i < projects->count; i++) {
        auto_free char *folder = locate_shared_git_directory(&setup->world, projects->items[i]);

        if (!folder || !policy_allows(&setup->policy, folder, NEED_ATTRIBUTES))
            return !settings_copy_project(&setup->settings);
    }
    return false;
}

static void offer_allowlist(struct question *question, const struct risk_context *context, char *const *argv)
{
    if (context->setup->settings.mode != MODE_LOCAL || allowlist_objection(&question->argv))
        return;
    if (!risk_lies_in_words(context, argv, JUDGE_AHEAD))
        return;
    question->choices |= OFFER(CHOICE_ALLOWLIST);
    /* Only an entry equal to the whole command spares the question. */
    quote_command(&question->prefix, argv);
}

static void offer_always(struct question *question, const struct risk_context *context, const struct risk *risk,
                         char *const *argv)
{
    question->project = always_is_offered(context, risk, argv);
    if (!question->project)
        return;
    question->choices |= OFFER(CHOICE_ALWAYS);
    question->has_failed |=
        always_spell(&question->always, &context->setup->world, question->project, context->cwd, argv) < 0;
}

void question_init_risk(struct question *question, const struct risk_context *context, const struct risk *risk,
                        char *const *argv)
{
    enum removal_reach reach = removal_reach_of(context, risk);

    question_init(question, QUESTION_RISK, argv, context->cwd);
    question->risk = risk->kind;
    buf_printf(&question->reason, "it %s", risk->reason);
    for (size_t i = 0; i < risk->targets.count && i < MAX_QUESTION_TARGETS; i++)
        question_add_target(question, risk_target_measure(context, risk->targets.items[i]));
    question_add_reach(question, reach);
    question->cautions[CAUTION_GIT] = risk->kind == RISK_GIT && has_closed_repository(context->setup);
    if (reach != REACHES_LESS)
        return;
    offer_allowlist(question, context, argv);
    offer_always(question, context, risk, argv);
}

const char *question_kind_name(enum question_kind kind)
{
    return kinds[kind].name;
}

const char *choice_name(enum choice choice)
{
    return choice_names[choice];
}

static bool is_always_for_risk(const char *kind, const char *name)
{
    return text_equal(kind, kinds[QUESTION_RISK].name) && text_equal(name, choice_names[CHOICE_ALWAYS]);
}

const char *choice_label(const char *kind, const char *name, bool chinese)
{
    if (is_always_for_risk(kind, name))
        name = "always-here";
    return prompt_words("choice.", name, chinese);
}

char choice_key(const char *kind, const char *name)
{
    /* For "project". Its first letter is that of allowlist. */
    if (is_always_for_risk(kind, name))
        return 'p';
    /* Its first letter is that of this-run. */
    if (text_equal(name, choice_names[CHOICE_THIS_TASK]))
        return 'k';
    return *name;
}

const char *caution_name(enum caution caution)
{
    return caution_names[caution];
}

const char *reach_warning(enum removal_reach reach)
{
    return prompt_words("caution.", caution_name(reach_cautions[reach]), false);
}
