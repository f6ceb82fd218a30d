/* What needs no grant in a read-only git directory: reading with Git LFS, and writes that change nothing. */
#include <fcntl.h>

#include "base/os/linux/proc.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/git/config.h"
#include "policy/paths/git_layout.h"
#include "supervisor/guard/guard.h"
#include "supervisor/guard/own_edits.h"
#include "supervisor/guard/review.h"

#define MAX_LOANS 1000000

static bool has_head(const char *path, size_t length)
{
    auto_free char *head = format_text("%.*s/HEAD", (int)length, path);

    return head && access(head, F_OK) == 0;
}

/* What follows lfs in the path of the LFS store of the git directory, or of a submodule's in it; or NULL. */
static const char *within_lfs_store(const struct review *review, const char *path)
{
    const char *inside = path_below(path, review->ruling.rule->path), *found;

    if (!inside || git_part_runs_code(git_part_of(inside)))
        return NULL;
    if (path_within(inside, "lfs"))
        return path_below(inside, "lfs");
    if (!after_prefix(inside, "modules/") || git_part_of(inside) != GIT_PART_WAY)
        return NULL;
    for (found = inside; (found = strstr(found, "/lfs")); found++)
        if (path_within(found, "/lfs") && has_head(path, (size_t)(found - path)))
            return path_below(found, "/lfs");
    return NULL;
}

/* Lets the caller make a temporary file, which goes at the end of the run if it is still there. */
static enum reaction lend_name(struct review *review)
{
    struct guard *guard = review->guard;
    int r = -ENOSPC;

    pthread_mutex_lock(&guard->git.lock);
    if (guard->git.loans.count < MAX_LOANS)
        r = strv_add(&guard->git.loans, review->proposal->at->path);
    pthread_mutex_unlock(&guard->git.lock);
    return r == 0 ? REACTION_PASS : REACTION_REFUSE;
}

void guard_remove_loans(struct guard *guard)
{
    struct strv *loans = &guard->git.loans;
    auto_own_editor own;

    own_editor_init(&own, guard, (struct git_member){ 0 });
    pthread_mutex_lock(&guard->git.lock);
    for (size_t i = 0; i < loans->count; i++) {
        struct stat st;

        if (lstat(loans->items[i], &st) == 0 && made_files_has(&guard->made, &st))
            edit_remove(&own.editor, loans->items[i]);
    }
    strv_free(loans);
    pthread_mutex_unlock(&guard->git.lock);
}

/* To compare a file, git-lfs copies it into its store, through a temporary file. The copy is dropped. */
static enum reaction review_for_lfs(struct review *review, const char *stored)
{
    const struct proposal *proposal = review->proposal;
    enum op op = proposal->denial->op;
    auto_own_editor own;

    own_editor_init(&own, review->guard, review->member);
    if (proposal->is_blocked)
        return REACTION_REFUSE;
    if (op == OP_MKDIR)
        return REACTION_PASS;
    if (!after_prefix(stored, "tmp/"))
        return REACTION_REFUSE;
    if (op == OP_CREATE && (proposal->flags & O_EXCL))
        return lend_name(review);
    if (!review_is_made_by_run(review, proposal->at) || !S_ISREG(proposal->at->st.st_mode))
        return REACTION_REFUSE;
    if (op == OP_DELETE || op == OP_CHMOD)
        return REACTION_PASS;
    if (op == OP_RENAME && after_prefix(text_or(within_lfs_store(review, proposal->to->path), ""), "objects/"))
        return review_answer(review, edit_remove(&own.editor, proposal->at->path));
    return REACTION_REFUSE;
}

static bool is_config_lock(const struct review *review)
{
    const char *inside = path_below(review->proposal->at->path, review->ruling.rule->path);

    return inside && text_equal(inside, "config.lock");
}

/* Whether the words are those of `git config KEY VALUE`, and the file says that already. */
static bool sets_present_value(const struct review *review, const char *config)
{
    auto_strv argv = { 0 }, values = { 0 };
    char *key;

    if (!text_equal(review->member.subcommand, "config") ||
        process_arguments(caller_thread(review->caller), &argv) < 0 || argv.count < 4)
        return false;
    key = argv.items[argv.count - 2];
    git_key_normalize(key);
    if (!policy_allows(review->guard->run->policy, config, NEED_READ))
        return false;
    if (git_config_values(&review->guard->run->setup->world, config, key, &values, NULL) < 0 || !values.count)
        return false;
    return text_equal(values.items[values.count - 1], argv.items[argv.count - 1]);
}

/* Any other command would need a grant in the end, so it leaves no trace in the git directory. */
static bool may_take_lock(const struct review *review)
{
    auto_free char *config = path_join(review->ruling.rule->path, "config");

    return config &&
           (policy_allows(review->guard->run->policy, config, NEED_MAKE_FILE) || sets_present_value(review, config));
}

static enum reaction review_new_config(struct review *review)
{
    const struct proposal *proposal = review->proposal;
    struct ruling to = policy_judge(review->guard->run->policy, proposal->to->path, NEED_MAKE_FILE);
    auto_free char *lock = format_text("%s.lock", proposal->to->path);

    if (!lock || !text_equal(lock, proposal->at->path) ||
        (to.verdict == VERDICT_DENY && to.rule != review->ruling.rule))
        return REACTION_REFUSE;
    return review_move(review, (struct ruling){ .verdict = VERDICT_ALLOW }, to);
}

static enum reaction review_config_lock(struct review *review)
{
    const struct proposal *proposal = review->proposal;
    enum op op = proposal->denial->op;

    if (proposal->is_blocked)
        return REACTION_REFUSE;
    if (op == OP_CREATE && (proposal->flags & O_EXCL) && may_take_lock(review))
        return lend_name(review);
    if (!review_is_made_by_run(review, proposal->at))
        return REACTION_REFUSE;
    if (op == OP_RENAME)
        return review_new_config(review);
    return op == OP_DELETE || op == OP_CHMOD ? REACTION_PASS : REACTION_REFUSE;
}

enum reaction review_closed_repository(struct review *review)
{
    const struct proposal *proposal = review->proposal;
    const char *stored = NULL;

    if (review->member.only_reads)
        stored = within_lfs_store(review, proposal->at->path);
    if (stored)
        return review_for_lfs(review, stored);
    if (review->member.only_reads)
        return REACTION_REFUSE;
    if (review->member.is_git && is_config_lock(review))
        return review_config_lock(review);
    if (review->member.is_git || review->kind != GUARDED_HOOK || !proposal->at->exists)
        return REACTION_REFUSE;
    if (proposal->opens)
        return review_open(review);
    if (proposal->denial->op == OP_DELETE)
        return review_removal(review);
    return proposal->denial->op == OP_CHMOD ? review_mode(review) : REACTION_REFUSE;
}
