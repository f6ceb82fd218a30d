/* Judges drafts, asks about those that are not harmless, and installs or refuses them. */
#include <sys/mman.h>

#include "base/io.h"
#include "base/os/unified_diff.h"
#include "base/path.h"
#include "base/text.h"
#include "supervisor/guard/guard.h"
#include "supervisor/guard/own_edits.h"
#include "supervisor/setup/diff_program.h"
#include "supervisor/wording/refusals.h"

#define MAX_DIFF_LINES 200
#define MAX_DIFF_LINE_BYTES 500

/* These fail by themselves, and in their own words, if they cannot write the index. Others may report success. */
#define NEED_THEIR_INDEX "switch checkout restore reset merge rebase cherry-pick revert stash rm am"

#define ADVICE_FOR_AGENT \
    "to allow it, the user can answer in `stile watch` when you send it again, or run it themselves"

/* What is at the path now, as a draft holds it. */
static int read_present(const char *path, mode_t *ret_mode, struct buf *contents)
{
    auto_path_opener(opener);
    auto_close int fd = -1;
    struct file_state state;
    char target[PATH_MAX];
    int r = path_opener_state(&opener, path, &state, NULL);

    *ret_mode = 0;
    if (r == -ENOENT)
        return 0;
    if (r < 0)
        return r;
    *ret_mode = state.mode;
    if (S_ISLNK(state.mode)) {
        r = read_link_at(path_opener_folder(&opener, path), path_name(path), target, sizeof(target));
        if (r == 0)
            buf_add_text(contents, target);
        return r;
    }
    if (!S_ISREG(state.mode))
        return -EISDIR;
    fd = path_opener_file(&opener, path);
    if (fd < 0)
        return take_fd(&fd);
    return read_all(fd, MAX_DRAFT_BYTES, contents);
}

static mode_t mode_after(const struct draft *draft)
{
    if (draft->kind == DRAFT_FILE)
        return S_IFREG | draft->mode;
    return draft->kind == DRAFT_LINK ? S_IFLNK | ACCESSPERMS : 0;
}

/* As git tracks a mode. */
static bool is_same_kind(mode_t a, mode_t b)
{
    return (a & (S_IFMT | S_IXUSR)) == (b & (S_IFMT | S_IXUSR));
}

static enum draft_standing standing_of(struct guard *guard, struct draft *draft)
{
    struct guarded_update update = { .path = draft->path,
                                     .rule = draft->ruling.rule,
                                     .before = &draft->before,
                                     .after = &draft->contents,
                                     .is_link = draft->kind == DRAFT_LINK };
    enum update_verdict verdict;

    if (draft->kind == DRAFT_FOLDER_REMOVAL)
        return DRAFT_HARMLESS;
    if (read_present(draft->path, &draft->mode_before, &draft->before) < 0)
        return DRAFT_UNFIT;
    if (is_same_kind(draft->mode_before, mode_after(draft)) && buf_equal(&draft->before, &draft->contents))
        return DRAFT_IDLE;
    if (draft->ruling.verdict == VERDICT_ALLOW)
        return DRAFT_HARMLESS;
    if (draft->kind == DRAFT_REMOVAL)
        return DRAFT_NEEDS_ANSWER;
    update.kind = guarded_kind_of(&draft->ruling, draft->path);
    verdict = judge_guarded_update(guard->run->policy, &guard->run->setup->world, &update, &draft->why);
    if (verdict == UPDATE_CHANGES_NOTHING || (verdict == UPDATE_IS_HARMLESS && !draft->lacks_grant))
        return DRAFT_HARMLESS;
    return DRAFT_NEEDS_ANSWER;
}

void draft_judge(struct guard *guard, struct draft *draft)
{
    if (draft->standing == DRAFT_UNJUDGED)
        draft->standing = standing_of(guard, draft);
}

/* A file of the supervisor's own, which no process of the run has ever had. */
static int file_holding(const struct buf *contents)
{
    auto_close int fd = memfd_create("stile-judged", MFD_CLOEXEC);

    if (fd < 0 || write_all(fd, contents->data, contents->length) < 0 || lseek(fd, 0, SEEK_SET) < 0)
        return last_error();
    return take_fd(&fd);
}

static int write_out(struct guard *guard, const struct git_member *owner, const struct draft *draft)
{
    struct file_state state = {
        .mode = mode_after(draft), .uid = draft->uid, .gid = draft->gid, .nanoseconds = UTIME_NOW
    };
    auto_close int contents = -1;
    auto_own_editor own;
    int r;

    own_editor_init(&own, guard, *owner);
    if (draft->kind == DRAFT_FILE) {
        contents = file_holding(&draft->contents);
        if (contents < 0)
            return take_fd(&contents);
        return edit_replace(&own.editor, draft->path, &state, contents);
    }
    r = edit_remove(&own.editor, draft->path);
    if (draft->kind == DRAFT_FOLDER_REMOVAL)
        return 0;
    if (r < 0 || draft->kind == DRAFT_REMOVAL)
        return r;
    return edit_make(&own.editor, draft->path, &state, buf_text(&draft->contents));
}

int draft_install(struct guard *guard, const struct git_member *owner, const struct draft *draft)
{
    int r = 0;

    if (draft->standing != DRAFT_IDLE)
        r = write_out(guard, owner, draft);
    if (r == 0)
        git_note_stat(owner, &draft->seen, draft->path);
    return r;
}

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

    if (!is_same_kind(draft->mode_before, mode_after(draft))) {
        auto_free char *line = format_text("%s: from %s to %s", label, describe_mode(draft->mode_before),
                                           describe_mode(mode_after(draft)));

        if (!line)
            return -ENOMEM;
        add_diff_line(line, strlen(line), question);
    }
    if (question->diff.count == MAX_DIFF_LINES) {
        question->cautions[CAUTION_LONG_DIFF] = true;
        return 0;
    }
    if ((draft->mode_before && (old = file_holding(&draft->before)) < 0) ||
        (mode_after(draft) && (new = file_holding(&draft->contents)) < 0))
        return -ENOMEM;
    r = unified_diff(program, (struct diff_side){ old, label }, (struct diff_side){ new, label }, add_diff_line,
                     question);
    if (r == 0 && question->diff.count == first)
        return -EIO;
    return r;
}

/* Why a draft needs an answer, as a clause. */
static void explain(struct buf *out, const struct setup *setup, const struct draft *draft)
{
    if (draft->why.length)
        buf_add_text(out, buf_text(&draft->why));
    else
        describe_ruling(out, setup, &draft->ruling);
}

/* For the rest of a run, only a place in the work tree is opened. */
static void offer_grant(struct question *question, const struct draft *draft)
{
    struct grant grant = { .kind = GRANT_WRITE, .path = draft->ruling.rule->path };
    bool is_wildcard = draft->ruling.rule->pattern[draft->ruling.rule->fixed];

    if (guarded_kind_of(&draft->ruling, draft->path) != GUARDED_TRACKED || is_wildcard ||
        question->grant_count == MAX_QUESTION_GRANTS) {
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
    explain(&question->reason, setup, first);
    return 0;
}

static struct answer ask_about(struct guard *guard, const struct batch *batch, const struct settler *settler)
{
    const struct question *origin = &batch->question;
    auto_question question;
    struct answer answer;

    question_init(&question, QUESTION_WRITE, origin->argv.items, buf_text(&origin->cwd));
    question.pid = origin->pid;
    question.has_failed |= strv_add_all(&question.chain, origin->chain.items) < 0;
    if (answer_is_unwanted(settler->withdrawal))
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

/* The user may have edited it while they thought. */
static bool is_as_judged(const struct draft *draft)
{
    auto_buf contents = { 0 };
    mode_t mode;

    if (draft->standing != DRAFT_NEEDS_ANSWER)
        return true;
    return read_present(draft->path, &mode, &contents) == 0 && mode == draft->mode_before &&
           buf_equal(&contents, &draft->before);
}

/* Returns the draft that has failed, with its `why`; or NULL. */
static struct draft *install_all(struct guard *guard, const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        struct draft *draft = &batch->drafts[i];

        buf_cut(&draft->why, 0);
        if (!is_as_judged(draft)) {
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

static void note_refusal(struct guard *guard, const struct batch *batch, const struct draft *draft, const char *cause)
{
    struct denial denial = { .op = draft->op, .path = draft->path, .ruling = draft->ruling, .detail = cause };

    if (draft->ruling.verdict == VERDICT_ALLOW)
        denial = (struct denial){ .op = draft->op, .path = draft->path, .reason = cause };
    if (guard->run->asker->for_agent)
        denial.advice = ADVICE_FOR_AGENT;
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
        explain(&cause, guard->run->setup, &batch->drafts[i]);
        buf_printf(&cause, ", and %s", answer_explanation(answer));
        note_refusal(guard, batch, &batch->drafts[i], buf_text(&cause));
    }
}

int batch_settle(struct guard *guard, struct batch *batch, const struct settler *settler)
{
    struct answer answer = { .choice = CHOICE_ONCE };
    bool needs_answer = false;
    const struct draft *failed;

    for (size_t i = 0; i < batch->count; i++) {
        struct draft *draft = &batch->drafts[i];

        draft_judge(guard, draft);
        needs_answer |= draft->standing == DRAFT_NEEDS_ANSWER;
        if (draft->standing == DRAFT_UNFIT) {
            note_refusal(guard, batch, draft,
                         "it is read-only in the sandbox, and a change is judged only between files of at most 16 MiB "
                         "that are closed");
            return refuse(guard, batch, settler);
        }
    }
    if (needs_answer)
        answer = ask_about(guard, batch, settler);
    if (settler->caller && caller_is_interrupted(settler->caller))
        return -EINTR;
    if (answer.choice == CHOICE_DENY) {
        note_declined(guard, batch, &answer);
        return refuse(guard, batch, settler);
    }
    failed = install_all(guard, batch);
    if (!failed)
        return 0;
    note_refusal(guard, batch, failed, buf_text(&failed->why));
    return refuse(guard, batch, settler);
}
