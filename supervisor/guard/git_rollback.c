/* Takes back a git command that has been refused part-way. */
#include "base/escape.h"
#include "base/os/linux/proc.h"
#include "base/path.h"
#include "base/text.h"
#include "store/runs/runs.h"
#include "supervisor/guard/guard.h"
#include "supervisor/guard/own_edits.h"
#include "supervisor/wording/refusals.h"

#define AS_THEY_WERE "the repository and the work tree are as they were before it"
#define MAX_SHOWN_LEFT 3

static void describe_outcome(struct buf *out, const struct setup *setup, const struct path_messages *left)
{
    buf_add_text(out, AS_THEY_WERE);
    for (size_t i = 0; i < left->kept && i < MAX_SHOWN_LEFT; i++)
        buf_printf(out, "%s %s (%s)", i ? "," : ", except for", shown_path(setup, left->items[i].path),
                   text_or(left->items[i].detail, "it could not be put back"));
    if (left->count > MAX_SHOWN_LEFT)
        buf_printf(out, " and %zu more", left->count - MAX_SHOWN_LEFT);
}

static void tell(struct guard *guard, struct caller *caller, struct git_invocation *invocation, const char *outcome)
{
    auto_buf command = { 0 };

    if (atomic_exchange(&invocation->has_been_told, true))
        return;
    if (invocation->process.pid == guard->run->shared->attempt.command)
        guard->git.invocations.has_refused_command = true;
    quote_command(&command, invocation->argv.items);
    tally_add(&guard->run->shared->rolled_back,
              &(struct refusal){ .op = OP_EXEC, .path = buf_text(&command), .program = "", .cause = outcome });
    if (caller)
        guard_tell_caller(caller, "git was refused part-way; %s", outcome);
}

bool guard_roll_back(struct guard *guard, struct caller *caller, struct git_invocation *invocation, bool always_tells)
{
    struct git_invocation *outermost = git_invocation_outermost(invocation);
    struct rewind_result result = { 0 };
    auto_free char *run_path = store_run_path(&guard->run->setup->world, guard->run->record->id);
    auto_buf outcome = { 0 };
    auto_own_editor own;
    bool has_gaps, is_first;

    own_editor_init(&own, guard, (struct git_member){ .process = invocation->process });
    pthread_mutex_lock(&outermost->lock);
    has_gaps = outermost->rewind.has_gaps;
    is_first = !git_invocation_is_refused(invocation);
    /* Half of a rollback would be worse than none. */
    if (is_first && !has_gaps) {
        invocation->is_refused = true;
        rewind_back(&outermost->rewind, invocation == outermost ? 0 : invocation->serial, &own.editor,
                    text_or(run_path, "the run's folder"), &result);
    }
    pthread_mutex_unlock(&outermost->lock);
    if (has_gaps)
        buf_add_text(&outcome,
                     "it was not taken back, as stile could not keep all that it had replaced; see git status");
    else if (is_first && (always_tells || result.restored || result.locks || result.left.count))
        describe_outcome(&outcome, guard->run->setup, &result.left);
    path_messages_free(&result.left);
    if (!outcome.length)
        return false;
    tell(guard, caller, invocation, buf_text(&outcome));
    return result.restored;
}

void guard_tell_of_stop(struct guard *guard, struct git_invocation *invocation)
{
    tell(guard, NULL, invocation, AS_THEY_WERE);
}

/* git goes on without a trace file, and has no other reason to append to a file that is no part of a repository. */
static bool is_only_a_log(const struct guard *guard, const struct denial *denial)
{
    const struct policy *policy = guard->run->policy;

    return denial->is_appending && !policy_project_of(policy, denial->path) &&
           !policy_within_git_directory(policy, denial->path);
}

static bool refuses_change(const struct denial *denial)
{
    /* git leaves a folder that it cannot remove, and that is no part of any commit. */
    return denial->op >= OP_WRITE && denial->op <= OP_CHMOD && denial->op != OP_BIND && denial->op != OP_RMDIR;
}

void guard_roll_back_after(struct guard *guard, struct caller *caller, const struct denial *denial)
{
    auto_git_member member = git_member_of(guard, caller);

    if (!member.is_git || !refuses_change(denial) || is_only_a_log(guard, denial))
        return;
    /* git gives up by itself when it cannot make a folder. After other failures it may go on, and report success. */
    if (guard_roll_back(guard, caller, member.invocation, false) && denial->op != OP_MKDIR)
        git_invocation_stop(guard, member.invocation);
}
