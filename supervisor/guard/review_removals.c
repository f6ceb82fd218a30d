/* Removals of protected names. */
#include "base/os/linux/proc.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "supervisor/guard/guard.h"
#include "supervisor/guard/review.h"

/* git's other commands remove a file in order to replace it. */
#define REMOVING_COMMANDS "clean rm worktree submodule--helper clone"

/* What the caller's arguments say of a file that it removes. They guard against accidents only. */
enum aim {
    AIM_UNKNOWN,
    AIM_WHOLE, /* they name a folder above all that is protected */
    AIM_PART,
};

static enum aim find_aim(const struct review *review)
{
    const struct setup *setup = review->guard->run->setup;
    pid_t thread = caller_thread(review->caller);
    enum aim aim = AIM_UNKNOWN;
    auto_strv argv = { 0 };
    char cwd[PATH_MAX];

    if (process_arguments(thread, &argv) < 0 || !process_cwd(thread, cwd, sizeof(cwd)))
        return AIM_PART;
    for (size_t i = 1; i < argv.count; i++) {
        auto_free char *path = NULL;

        if (resolve_links(&setup->world, cwd, argv.items[i], NULL, &path) < 0)
            return AIM_PART;
        if (!path_within(review->proposal->at->path, path))
            continue;
        if (!policy_allows(&setup->policy, path, NEED_ATTRIBUTES))
            return AIM_PART;
        aim = AIM_WHOLE;
    }
    return aim;
}

/* A failed `git clone` removes the git directory that it has made. */
static bool is_in_own_git_directory(const struct review *review)
{
    const struct rule *rule = review->ruling.rule;
    struct stat st;

    return rule->effect == EFFECT_GIT_DIRECTORY && lstat(rule->path, &st) == 0 &&
           made_files_has(&review->guard->made, &st);
}

bool review_dismantles(const struct review *review)
{
    if (is_in_own_git_directory(review))
        return true;
    if (review->member.is_git && review->kind == GUARDED_TRACKED &&
        !word_in_list(review->member.subcommand, REMOVING_COMMANDS))
        return false;
    if (!policy_allows(review->guard->run->policy, review->proposal->at->path, NEED_DISMANTLE))
        return false;
    /* Many tools remove the repositories that they have fetched, but only a person or git an agent's work tree. */
    if (review->ruling.rule->subject == SUBJECT_TOOL_SETTINGS && !text_equal(review->member.subcommand, "worktree"))
        return find_aim(review) == AIM_WHOLE;
    return find_aim(review) != AIM_PART;
}

static bool is_in_work_tree(const struct rule *rule)
{
    return rule->subject == SUBJECT_TOOL_SETTINGS || rule->subject == SUBJECT_GIT_HOOKS;
}

/* A hook manager removes a hook in order to write it anew. `rm` has no such plan. */
static bool may_be_written_anew(const struct review *review)
{
    if (review->member.is_git)
        return review->kind == GUARDED_TRACKED;
    return review_is_of_hook(review) && !review_is_by_shell(review) && find_aim(review) == AIM_UNKNOWN;
}

enum reaction review_removal(struct review *review)
{
    if (review_dismantles(review))
        return REACTION_PASS;
    if (!may_be_written_anew(review))
        return REACTION_REFUSE;
    return review_answer(
        review, drafts_add(review->guard, review->caller, review_draft(review, DRAFT_REMOVAL, review->proposal->at)));
}

enum reaction review_folder_removal(struct review *review)
{
    const struct place *place = review->proposal->at;
    bool is_git_in_work_tree = review->member.is_git && is_in_work_tree(review->ruling.rule);

    if (!review->proposal->is_blocked)
        return is_git_in_work_tree || review_dismantles(review) ? REACTION_PASS : REACTION_REFUSE;
    if (!is_git_in_work_tree || !drafts_have_removal(review->guard, review->caller, place->path, true))
        return REACTION_REFUSE;
    return review_answer(review,
                         drafts_add(review->guard, review->caller, review_draft(review, DRAFT_FOLDER_REMOVAL, place)));
}
