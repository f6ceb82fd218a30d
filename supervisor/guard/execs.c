/* Pauses a high-risk command at its exec. */
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/risk/allowlist.h"
#include "supervisor/guard/guard.h"
#include "supervisor/ask/removal_reach.h"
#include "base/os/linux/proc.h"

/* The programs that are many, by the name under which they are called. */
#define MULTI_CALL "busybox toybox coreutils"

#define SHREDDERS "shred srm wipe"

static int judge_as(const struct settings *settings, const char *name, char *const *argv, struct risk *risk)
{
    size_t count = 0;
    auto_free char **renamed = NULL;

    while (argv[count])
        count++;
    renamed = calloc(count + 2, sizeof(*renamed));
    if (!renamed)
        return -ENOMEM;
    memcpy(renamed, argv, count * sizeof(*argv));
    renamed[0] = (char *)name;
    return risk_judge(renamed, RISK_AT_EXEC, &settings->risk_ask, &settings->risk_run, risk);
}

/* argv[0] can be anything, and a link can give a program any name. */
static int judge(const struct settings *settings, const struct execution *execution, struct risk *risk)
{
    const char *real = path_name(execution->program->path), *called = path_name(execution->path);
    const char *claimed = path_name(execution->argv[0]);
    int r = judge_as(settings, equal(claimed, called) || among(real, MULTI_CALL) ? execution->argv[0] : execution->path,
                     execution->argv, risk);

    if (r < 0 || risk->kind || equal(real, called) || among(real, MULTI_CALL))
        return r;
    risk_free(risk);
    return judge_as(settings, real, execution->argv, risk);
}

static void note_set_id(struct guard *guard, struct caller *caller, const struct place *program)
{
    const struct stat *st = &program->st;
    bool root = geteuid() == 0;

    if (((st->st_mode & S_ISUID) && st->st_uid != geteuid()) ||
        (!root && (st->st_mode & S_ISGID) && (st->st_mode & S_IXGRP) && st->st_gid != getegid()))
        guard_note_denial(
            guard, caller,
            &(struct denial){ "setuid", program->path, "a set-uid program gains no rights in the sandbox" });
}

bool guard_approve(struct guard *guard, struct caller *caller, struct member process, const char *kind,
                   json_t *question)
{
    int mode = guard->run->setup->settings.risky;
    struct answer answer =
        mode == RISKY_SKIP ? question_safe_answer(question, ENDING_NOBODY) : guard_ask(guard, caller, question);
    bool approved;

    if (caller->interruption)
        return false;
    approved = run_settle_risk(guard->run, question, &answer);
    approvals_note(&guard->approvals, process, kind, approved ? STANDING_APPROVED : STANDING_SKIPPED, question);
    return approved;
}

static bool is_spared(struct guard *guard, const struct stakes *stakes, const struct risk *risk, char *const *argv)
{
    const struct run *run = guard->run;
    auto_buf line = { 0 };
    bool approved;

    pthread_mutex_lock(&guard->lock);
    approved = run_take_approval(guard->run, risk);
    pthread_mutex_unlock(&guard->lock);
    if (approved || run->setup->settings.risky == RISKY_RUN)
        return true;
    quote_command(&line, argv);
    if (!standing_has(&run->board->standing.allowlisted, buf_text(&line)) &&
        !allowlist_names_exactly(&run->setup->settings.allow, argv))
        return false;
    return sweep_of(stakes, risk) != SWEEP_HOME;
}

/* A search of PATH tries the same words again in the next folder. */
static bool repeats(const struct approval *earlier, struct member process, char *const *argv)
{
    auto_json *words = json_words(argv);

    return earlier->process.pid == process.pid && json_equal(words, json_object_get(earlier->question, "argv"));
}

static bool may_start(struct guard *guard, struct caller *caller, const struct risk *risk, char *const *argv)
{
    struct stakes stakes = { guard->run->setup, NULL, &guard->made };
    auto_json *question = NULL, *earlier_question = NULL;
    struct approval earlier;
    struct lineage lineage;
    char cwd[PATH_MAX];

    lineage_of(caller, &lineage);
    if (!lineage.count)
        return false;
    earlier = approvals_find(&guard->approvals, &lineage, risk->kind);
    earlier_question = earlier.question;
    if (earlier.standing == STANDING_APPROVED || (equal(risk->kind, "git") && lineage_has_git(&lineage)))
        return true;
    if (earlier.standing == STANDING_SKIPPED && repeats(&earlier, lineage.members[0], argv))
        return false;
    stakes.cwd = process_cwd(caller->tid, cwd, sizeof(cwd));
    if (is_spared(guard, &stakes, risk, argv)) {
        approvals_note(&guard->approvals, lineage.members[0], risk->kind, STANDING_APPROVED, NULL);
        return true;
    }
    if (stakes_are_nil(&stakes, risk))
        return true;
    if (risk->effect != TARGETS_NONE && lineage_has_script(&lineage))
        stakes.ignored = &guard->ignored;
    if (stakes.ignored && risk->effect != TARGETS_SEARCHED && stakes_are_nil(&stakes, risk))
        return true;
    question = risk_question(&stakes, risk, argv);
    if (guard->run->asker.consent.risks && lineage_has_script(&lineage))
        json_object_set_new(question, "scripted", json_true());
    if (!stakes.ignored || risk->effect != TARGETS_SEARCHED)
        return guard_approve(guard, caller, lineage.members[0], risk->kind, question);
    /* What a makefile's `find -delete` will remove shows only as it goes, and it may all be ignored. */
    json_object_set_new(question, "chain", lineage_chain(&lineage));
    json_object_set_new(question, "deferred", json_true());
    approvals_note(&guard->approvals, lineage.members[0], risk->kind, STANDING_DEFERRED, question);
    return question;
}

/* What risk.run lets through counts as approved, so that its deletions raise no question either. */
static void note_if_set_to_run(struct guard *guard, struct caller *caller, const struct execution *execution)
{
    static const struct entries none;
    auto_risk risk = { 0 };
    struct lineage lineage;

    if (!guard->run->setup->settings.risk_run.count ||
        risk_judge(execution->argv, RISK_AT_EXEC, &none, &none, &risk) < 0 || !risk.kind)
        return;
    lineage_of(caller, &lineage);
    if (lineage.count)
        approvals_note(&guard->approvals, lineage.members[0], risk.kind, STANDING_APPROVED, NULL);
}

enum verdict guard_exec(void *context, struct caller *caller, const struct execution *execution)
{
    struct guard *guard = context;
    auto_risk risk = { 0 };

    if (masking_learn(&guard->run->masking, execution->secrets) < 0)
        return VERDICT_DENY;
    if (judge(&guard->run->setup->settings, execution, &risk) < 0 ||
        (risk.kind && !may_start(guard, caller, &risk, execution->argv)))
        return VERDICT_DENY;
    if (!risk.kind)
        note_if_set_to_run(guard, caller, execution);
    note_set_id(guard, caller, execution->program);
    if (among(path_name(execution->path), SHREDDERS))
        guard->run->board->shredded = true;
    if (caller->interruption)
        return VERDICT_DENY;
    log_add(&guard->run->log, "exec",
            json_pack("{si si so so}", "pid", caller_pid(caller), "ppid", caller_parent(caller), "path",
                      json_bytes(execution->program->path), "argv", json_words(execution->argv)));
    return run_is_audited(guard->run) ? VERDICT_ALLOW : VERDICT_DENY;
}
