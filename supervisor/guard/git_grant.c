/* What lets git change a repository without --git: the `git` question, or a yes to a high-risk git command. */
#include "base/path.h"
#include "base/text.h"
#include "policy/git/dirs.h"
#include "supervisor/guard/guard.h"
#include "supervisor/state/git_question.h"

static int open_copy(struct policy *copy, const struct run *run)
{
    const struct strv *projects = &run->policy->projects;
    struct world world = run->setup->world;
    int r = policy_copy_rules(copy, run->policy);

    world.warn = warn_nobody;
    for (size_t i = 0; r == 0 && i < projects->count; i++)
        r = open_git_directories(copy, &world, projects->items[i]);
    return r;
}

/* What --git would say. That policy is made when it is first needed. */
static struct ruling ruling_with_git(struct guard *guard, const struct denial *denial)
{
    bool is_ready;

    pthread_mutex_lock(&guard->git.lock);
    if (!guard->git.opened.rules && open_copy(&guard->git.opened, guard->run) < 0)
        policy_free(&guard->git.opened);
    is_ready = guard->git.opened.rules;
    pthread_mutex_unlock(&guard->git.lock);
    if (!is_ready)
        return denial->ruling;
    return policy_judge(&guard->git.opened, denial->path, denial->need);
}

static bool is_closed(const struct ruling *ruling)
{
    return ruling->verdict == VERDICT_DENY && ruling->cause == CAUSE_RULE && ruling->rule->subject == SUBJECT_GIT;
}

bool guard_git_would_open(struct guard *guard, const struct denial *denial)
{
    struct ruling ruling = ruling_with_git(guard, denial);

    return !is_closed(&ruling);
}

static bool is_within_approved_command(const struct guard *guard, struct caller *caller)
{
    struct process_entry entry;
    struct ancestry ancestry;

    if (!ledger_has_processes(guard->run->ledger))
        return false;
    ancestry_of(caller_process(caller), &ancestry);
    entry = ledger_find_process(guard->run->ledger, RISK_GIT, ancestry.members, ancestry.count);
    return entry.standing == PROCESS_APPROVED && entry.opens_git;
}

struct ruling guard_ruling_for(struct guard *guard, struct caller *caller, const struct denial *denial)
{
    if (is_closed(&denial->ruling) && is_within_approved_command(guard, caller))
        return ruling_with_git(guard, denial);
    return denial->ruling;
}

/* libgit2, JGit and the like are known by their first steps. */
static bool is_done_by_git(struct caller *caller, const struct git_member *member, const struct denial *denial)
{
    const char *name = path_name(denial->path);
    struct ancestry ancestry;

    if (member->invocation || (denial->op == OP_MKDIR && text_equal(denial->path, denial->ruling.rule->path)))
        return true;
    if (denial->is_temporary_name && (ends_with(name, ".lock") || after_prefix(name, "tmp_object_git2_")))
        return true;
    ancestry_of(caller_process(caller), &ancestry);
    return ancestry_has_git(&ancestry);
}

/* With the turn. */
static bool opens_repository(struct guard *guard, struct caller *caller, const char *project, bool may_ask)
{
    const struct run *run = guard->run;
    auto_question question = { 0 };
    struct answer answer;

    if (git_question_recall(run, project))
        return true;
    if (!may_ask || git_question_was_declined(run, project))
        return false;
    guard_begin_question(&question, QUESTION_GIT, caller);
    git_question_init(&question, run, project);
    answer = guard_ask(guard, caller, &question);
    return git_question_settle(run, project, &answer);
}

enum reaction guard_open_git(struct guard *guard, struct caller *caller, const struct denial *denial,
                             bool *ret_was_asked)
{
    auto_git_member member = { 0 };
    struct ruling ruling;
    bool is_open;

    if (denial->reason || denial->is_final || !is_closed(&denial->ruling))
        return REACTION_REFUSE;
    ruling = ruling_with_git(guard, denial);
    if (is_closed(&ruling))
        return REACTION_REFUSE;
    if (is_within_approved_command(guard, caller))
        return ruling.verdict == VERDICT_ALLOW ? REACTION_PASS : REACTION_REFUSE;
    member = git_member_of(guard, caller);
    *ret_was_asked = is_done_by_git(caller, &member, denial);
    if (!guard_await_turn(&guard->denials.turn, caller))
        return REACTION_REFUSE;
    is_open = opens_repository(guard, caller, denial->ruling.rule->project, *ret_was_asked);
    pthread_mutex_unlock(&guard->denials.turn);
    ruling = policy_judge(guard->run->policy, denial->path, denial->need);
    if (is_open && !is_closed(&ruling))
        return REACTION_JUDGE_ANEW;
    return REACTION_REFUSE;
}
