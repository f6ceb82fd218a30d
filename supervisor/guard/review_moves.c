/* Renames to and from protected names. */
#include "base/path.h"
#include "base/text.h"
#include "supervisor/guard/guard.h"
#include "supervisor/guard/review.h"

enum reaction review_move(struct review *review, struct ruling from, struct ruling to)
{
    const struct proposal *proposal = review->proposal;
    struct draft arrival = review_draft(review, DRAFT_FILE, proposal->to), departure;
    int r;

    arrival.ruling = to;
    arrival.is_of_call = true;
    arrival.mode = proposal->at->st.st_mode & NEW_FILE_BITS;
    if (proposal->to->exists && guarded_kind_of(&to, proposal->to->path) == GUARDED_CONFIG)
        arrival.mode = proposal->to->st.st_mode & ACCESSPERMS;
    if (review_read_file(proposal->at, &arrival.contents) < 0)
        arrival.standing = DRAFT_UNFIT;
    r = drafts_add(review->guard, review->caller, arrival);
    if (r < 0)
        return review_answer(review, r);
    departure = review_draft(review, DRAFT_REMOVAL, proposal->at);
    departure.ruling = from;
    return review_settle_now(review, departure);
}

static bool may_review(const struct review *review, const struct ruling *ruling, const char *path)
{
    enum guarded_kind kind = ruling->verdict == VERDICT_ALLOW ? GUARDED_NONE : guarded_kind_of(ruling, path);

    if (ruling->verdict == VERDICT_ALLOW || kind == GUARDED_CONFIG)
        return true;
    return kind && review->member.is_git && ruling->rule->subject != SUBJECT_GIT;
}

/* An agent's work tree may go anywhere, but only another such can take its place: any other could bring settings along.
 */
static bool moves_agents_work_tree(const struct review *review)
{
    const struct proposal *proposal = review->proposal;
    const char *from = proposal->at->path, *to = proposal->to->path;
    size_t length = (size_t)(path_name(to) - to);

    if (review->ruling.rule->subject != SUBJECT_TOOL_SETTINGS || !S_ISDIR(proposal->at->st.st_mode))
        return false;
    if (text_equal(proposal->denial->path, from))
        return path_name(from) == from + review->ruling.rule->fixed;
    return length == review->ruling.rule->fixed && path_name(from) == from + length && strncmp(from, to, length) == 0;
}

static bool may_move_along(const struct review *review)
{
    const struct rule *rule = review->ruling.rule;

    if (review->ruling.cause != CAUSE_ON_THE_WAY || !rule->is_removable)
        return false;
    /* `git mv` of a submodule. Nothing may take its place. */
    if (rule->subject == SUBJECT_GIT_POINTER || rule->subject == SUBJECT_GIT_HOOKS)
        return review->member.is_git && text_equal(review->proposal->denial->path, review->proposal->at->path);
    return moves_agents_work_tree(review);
}

enum reaction review_rename(struct review *review)
{
    const struct proposal *proposal = review->proposal;
    const struct policy *policy = review->guard->run->policy;
    struct ruling from = { .verdict = VERDICT_ALLOW }, to = review->ruling;

    if (may_move_along(review))
        return REACTION_PASS;
    /* The supervisor may be able to read more than the caller. */
    if (!S_ISREG(proposal->at->st.st_mode) || (proposal->at->st.st_uid != proposal->uid && proposal->uid != geteuid()))
        return REACTION_REFUSE;
    if (text_equal(proposal->denial->path, proposal->at->path)) {
        if (review->kind != GUARDED_TRACKED)
            return REACTION_REFUSE;
        from = review->ruling;
        to = policy_judge(policy, proposal->to->path, NEED_MAKE_FILE);
    }
    if (!may_review(review, &from, proposal->at->path) || !may_review(review, &to, proposal->to->path))
        return REACTION_REFUSE;
    return review_move(review, from, to);
}
