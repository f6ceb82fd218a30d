/* The question about a batch of drafts, with their diff. */
#include "base/os/unified_diff.h"
#include "base/text.h"
#include "supervisor/guard/guard.h"
#include "supervisor/setup/diff_program.h"
#include "supervisor/wording/refusals.h"

#define MAX_DIFF_LINES 200
#define MAX_DIFF_LINE_BYTES 500

static void add_diff_line(const char *line, size_t length, void *context)
{
    struct question *question = context;
    size_t shown = strnlen(line, SMALLER(length, MAX_DIFF_LINE_BYTES));

    if (shown < length || question->diff.count == MAX_DIFF_LINES || after_prefix(line, "Binary files "))
        question->cautions[CAUTION_LONG_DIFF] = true;
    if (question->diff.count < MAX_DIFF_LINES && strv_adopt(&question->diff, strndup(line, shown)) < 0)
        question->has_failed = true;
}

static const char *describe_mode(mode_t mode)
{
    if (!mode)
        return "nothing";
    if (S_ISLNK(mode))
        return "a symbolic link";
    return mode & S_IXUSR ? "an executable file" : "a file";
}

static int add_diff(struct question *question, const char *program, const char *label, const struct draft *draft)
{
    auto_close int old = -1, new = -1;
    size_t first = question->diff.count;
    int r;

    if (!modes_are_alike(draft->mode_before, draft_mode_after(draft))) {
        auto_free char *line = format_text("%s: from %s to %s", label, describe_mode(draft->mode_before),
                                           describe_mode(draft_mode_after(draft)));

        if (!line)
            return -ENOMEM;
        add_diff_line(line, strlen(line), question);
    }
    if (question->diff.count == MAX_DIFF_LINES) {
        question->cautions[CAUTION_LONG_DIFF] = true;
        return 0;
    }
    if ((draft->mode_before && (old = file_holding(&draft->before)) < 0) ||
        (draft_mode_after(draft) && (new = file_holding(&draft->contents)) < 0))
        return -ENOMEM;
    r = unified_diff(program, (struct diff_side){ old, label }, (struct diff_side){ new, label }, add_diff_line,
                     question);
    if (r == 0 && question->diff.count == first)
        return -EIO;
    return r;
}

/* Why a draft needs an answer, as a clause. */
void draft_explain(struct buf *out, const struct setup *setup, const struct draft *draft)
{
    if (draft->why.length)
        buf_add_text(out, buf_text(&draft->why));
    else
        describe_ruling(out, setup, &draft->ruling);
}

/* For the rest of a run, only a place in the work tree or a configuration is opened. */
static void offer_grant(struct question *question, const struct draft *draft)
{
    const struct rule *rule = draft->ruling.rule;
    enum guarded_kind kind = guarded_kind_of(&draft->ruling, draft->path);
    struct grant grant = { .kind = GRANT_WRITE };

    if (kind == GUARDED_TRACKED && !rule->pattern[rule->fixed])
        grant.path = rule->path;
    if (kind == GUARDED_CONFIG) {
        grant.path = draft->path;
        question->cautions[CAUTION_NAMED] = true;
    }
    if (!grant.path || question->grant_count == MAX_QUESTION_GRANTS) {
        question->choices &= ~OFFER(CHOICE_THIS_RUN);
        return;
    }
    for (size_t i = 0; i < question->grant_count; i++)
        if (grant_equal(&question->grants[i], &grant))
            return;
    question->grants[question->grant_count++] = grant;
}

static int fill_question(struct question *question, const struct setup *setup, const struct batch *batch)
{
    auto_free char *program = NULL;
    const struct draft *first = NULL;
    struct error unused;
    size_t count = 0;
    int r = setup->helpers_off ? -EPERM : find_diff_program(&program, &unused);

    for (size_t i = 0; r == 0 && i < batch->count; i++) {
        const struct draft *draft = &batch->drafts[i];

        if (draft->standing != DRAFT_NEEDS_ANSWER)
            continue;
        if (!count++)
            first = draft;
        offer_grant(question, draft);
        r = add_diff(question, program, shown_path(setup, draft->path), draft);
    }
    if (r < 0 || !first)
        return -EIO;
    if (!(question->choices & OFFER(CHOICE_THIS_RUN)))
        question->grant_count = 0;
    question->op = first->op;
    question->path = first->path;
    buf_printf(&question->reason, "it wants to change %s", shown_path(setup, first->path));
    if (count > 1)
        buf_printf(&question->reason, " and %zu more", count - 1);
    buf_add_text(&question->reason, ", but ");
    draft_explain(&question->reason, setup, first);
    return 0;
}

struct answer batch_ask(struct guard *guard, const struct batch *batch, const struct settler *settler)
{
    const struct question *origin = &batch->question;
    auto_question question;
    struct answer answer;

    question_init(&question, QUESTION_WRITE, origin->argv.items, buf_text(&origin->cwd));
    question.pid = origin->pid;
    question.has_failed |= strv_add_all(&question.chain, origin->chain.items) < 0;
    /* Its command was cut off, so a yes would complete only a part of it. */
    if ((batch->was_interrupted && !settler->is_owner) || answer_is_unwanted(settler->withdrawal))
        return answer_safely(question.choices, ANSWER_WITHDRAWN);
    if (fill_question(&question, guard->run->setup, batch) < 0)
        return answer_safely(question.choices, ANSWER_UNSHOWN);
    git_note_pause(&batch->owner);
    if (settler->caller)
        answer = guard_ask_as_is(guard, settler->caller, &question);
    else
        answer = ask(guard->run->asker, &question, settler->withdrawal);
    for (size_t i = 0; answer.choice == CHOICE_THIS_RUN && i < question.grant_count; i++)
        guard_grant_for_run(guard, &question.grants[i]);
    return answer;
}
