#include "supervisor/guard/git_invocations.h"

#include <signal.h>

#include "base/os/linux/proc.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/moves.h"
#include "policy/refusal/harmless.h"
#include "supervisor/guard/guard.h"

/*
 * These are never taken back. Housekeeping may go on long after the command that has set it off, and changes nothing
 * that a user sees. The other end of a push takes that whole or not at all by itself.
 */
#define INDEPENDENT_COMMANDS "gc maintenance repack prune fsmonitor--daemon daemon receive-pack"

static struct git_invocation *git_invocation_hold(struct git_invocation *invocation)
{
    if (invocation)
        invocation->references++;
    return invocation;
}

void git_invocation_release(struct git_invocation *invocation)
{
    while (invocation && --invocation->references == 0) {
        struct git_invocation *outer = invocation->outer;

        rewind_free(&invocation->rewind);
        index_stats_free(&invocation->index_stats);
        strv_free(&invocation->argv);
        free(invocation);
        invocation = outer;
    }
}

void git_member_release(struct git_member *member)
{
    git_invocation_release(member->invocation);
}

struct git_invocation *git_invocation_outermost(struct git_invocation *invocation)
{
    while (invocation->outer)
        invocation = invocation->outer;
    return invocation;
}

bool git_invocation_is_refused(const struct git_invocation *invocation)
{
    while (invocation && !invocation->is_refused)
        invocation = invocation->outer;
    return invocation;
}

static struct git_member find_member(struct git_invocations *all, pid_t pid)
{
    struct git_member found = { 0 };

    pthread_mutex_lock(&all->lock);
    for (size_t i = 0; i < all->count; i++)
        if (all->members[i].process.pid == pid)
            found = all->members[i];
    git_invocation_hold(found.invocation);
    pthread_mutex_unlock(&all->lock);
    return found;
}

struct git_member git_member_of(struct guard *guard, struct caller *caller)
{
    struct git_invocations *all = &guard->git.invocations;
    struct git_member found = { 0 };

    if (all->count)
        found = find_member(all, caller_thread(caller));
    /* Finding a thread's process takes a read of /proc, and git itself changes the work tree in its first thread. */
    if (!found.invocation && all->helper_count)
        found = find_member(all, caller_process(caller));
    return found;
}

/* Forgets the member `pid`, those that have ended and, with a `pid` of 0, all. */
static void forget_members(struct git_invocations *all, pid_t pid)
{
    pthread_mutex_lock(&all->lock);
    for (size_t i = all->count; i-- > 0;) {
        struct git_member *member = &all->members[i];

        if (pid && member->process.pid != pid && (kill(member->process.pid, 0) == 0 || errno != ESRCH))
            continue;
        all->helper_count -= !member->is_git;
        git_member_release(member);
        *member = all->members[--all->count];
    }
    pthread_mutex_unlock(&all->lock);
}

void git_invocations_end(struct guard *guard)
{
    forget_members(&guard->git.invocations, 0);
}

static bool add_member(struct git_invocations *all, const struct git_member *member)
{
    bool has_room;

    pthread_mutex_lock(&all->lock);
    has_room = array_grow(&all->members, all->count, sizeof(*member)) == 0;
    if (has_room) {
        all->members[all->count] = *member;
        git_invocation_hold(member->invocation);
        all->helper_count += !member->is_git;
        all->count++;
    }
    pthread_mutex_unlock(&all->lock);
    return has_room;
}

static struct git_invocation *begin_invocation(struct guard *guard, struct git_invocation *outer,
                                               struct process_id process, char *const *argv)
{
    struct git_invocations *all = &guard->git.invocations;
    struct git_invocation *invocation = malloc(sizeof(*invocation));

    if (!invocation)
        return NULL;
    *invocation = (struct git_invocation){
        .references = 1, .outer = git_invocation_hold(outer), .process = process, .lock = PTHREAD_MUTEX_INITIALIZER
    };
    pthread_mutex_lock(&all->lock);
    invocation->serial = ++all->serial;
    pthread_mutex_unlock(&all->lock);
    rewind_init(&invocation->rewind, &guard->recorder, invocation->serial);
    if (strv_add_all(&invocation->argv, argv) == 0)
        return invocation;
    git_invocation_release(invocation);
    return NULL;
}

/* The nearest member among a process and its ancestors. It is `direct` if only its own forks lie between. */
static struct git_member find_starter(struct git_invocations *all, const struct ancestry *ancestry, bool *ret_direct)
{
    char program[PATH_MAX], between[PATH_MAX];

    for (size_t i = 0; i < ancestry->count; i++) {
        struct git_member found = find_member(all, ancestry->members[i].pid);

        if (!found.invocation)
            continue;
        process_program(found.process.pid, program, sizeof(program));
        *ret_direct = true;
        for (size_t j = 0; j < i; j++) {
            process_program(ancestry->members[j].pid, between, sizeof(between));
            *ret_direct &= text_equal(between, program);
        }
        return found;
    }
    return (struct git_member){ 0 };
}

static bool note_git(struct guard *guard, pid_t pid, const char *name, char *const *argv)
{
    struct git_invocations *all = &guard->git.invocations;
    auto_git_member member = { .is_git = text_equal(name, "git"), .only_reads = git_only_reads(name, argv) };
    auto_git_member starter = { 0 };
    struct ancestry ancestry;
    bool is_direct = false;

    ancestry_of(pid, &ancestry);
    if (!ancestry.count)
        return false;
    member.process = ancestry.members[0];
    copy_text(member.subcommand, sizeof(member.subcommand), git_subcommand(argv));
    if (all->count)
        starter = find_starter(all, &ancestry, &is_direct);
    forget_members(all, pid);
    /* What git-lfs does for a command that only reads is no part of what that was asked for. */
    if (starter.only_reads && (text_equal(name, "git-lfs") || !starter.is_git))
        member.only_reads = true;
    if (member.is_git &&
        word_in_list(text_or(after_prefix(path_name(argv[0]), "git-"), member.subcommand), INDEPENDENT_COMMANDS))
        return true;
    if (is_direct)
        member.invocation = git_invocation_hold(starter.invocation);
    else
        member.invocation = begin_invocation(guard, starter.invocation, member.process, argv);
    return member.invocation && add_member(all, &member);
}

static void note_writers(const struct git_member *member)
{
    struct git_invocation *outermost;

    if (!member->invocation)
        return;
    outermost = git_invocation_outermost(member->invocation);
    pthread_mutex_lock(&outermost->lock);
    rewind_note_writers(&outermost->rewind);
    pthread_mutex_unlock(&outermost->lock);
}

bool git_note_exec(struct guard *guard, struct caller *caller, const struct execution *execution)
{
    struct git_invocations *all = &guard->git.invocations;
    const char *name = path_name(execution->program->path);
    auto_git_member parent = { 0 };

    if (all->count)
        parent = find_member(all, backend.callers->parent(caller));
    if (git_invocation_is_refused(parent.invocation)) {
        git_invocation_stop(guard, parent.invocation);
        return false;
    }
    /* It may be an editor or a hook, whose changes are not git's. */
    note_writers(&parent);
    if (text_equal(name, "git") || after_prefix(name, "git-"))
        return note_git(guard, caller_process(caller), name, execution->argv);
    if (all->count)
        forget_members(all, caller_process(caller));
    return true;
}

static bool is_within(const struct git_invocation *inner, const struct git_invocation *outer)
{
    while (inner && inner != outer)
        inner = inner->outer;
    return inner;
}

void git_invocation_stop(struct guard *guard, struct git_invocation *invocation)
{
    struct git_invocations *all = &guard->git.invocations;

    while (!invocation->is_refused && invocation->outer)
        invocation = invocation->outer;
    guard_tell_of_stop(guard, invocation);
    /* The first one first, so that it does not go on to answer the end of a child. */
    process_signal(invocation->process, SIGKILL);
    pthread_mutex_lock(&all->lock);
    for (size_t i = 0; i < all->count; i++)
        if (is_within(all->members[i].invocation, invocation))
            process_signal(all->members[i].process, SIGKILL);
    pthread_mutex_unlock(&all->lock);
}

/* An object that no ref needs does no harm, and another git may have come to rely on it. */
static bool is_among_objects(const char *inside)
{
    return inside &&
           (after_prefix(inside, "objects/") || after_prefix(inside, "lfs/") || after_prefix(inside, "shallow"));
}

struct remembered_change {
    struct rewind *rewind;
    struct rewind_facts facts;
    const struct change *change;
    struct change_maker maker;
};

static int remember_and_make(void *context)
{
    const struct remembered_change *remembered = context;

    return rewind_make(remembered->rewind, remembered->facts, remembered->change, remembered->maker);
}

/* Such as ~/.gitconfig.lock, which git fills before it is refused. */
static bool locks_protected_file(const struct policy *policy, const char *path)
{
    auto_free char *locked = NULL;

    if (ends_with(path, ".lock") && !ends_with(path, "/.lock"))
        locked = strndup(path, strlen(path) - strlen(".lock"));
    return locked && !policy_allows(policy, locked, NEED_CONTENT);
}

/* A file in the work tree is closed before the next is begun, be it a Cargo.lock, and so are a reflog and a message. */
static bool stays_open(const struct policy *policy, const struct place *place, const char *inside)
{
    if (!inside)
        return text_equal(place->name, ".gitmodules.lock") || locks_protected_file(policy, place->path);
    return !after_prefix(inside, "logs/") && !strstr(inside, "/logs/") && !ends_with(inside, "_EDITMSG");
}

/* A descriptor would reach a kept link to it, once the folder that it was in has been moved. */
static bool destroys_protected(const struct policy *policy, const struct change *change)
{
    const struct place *lost = change->kind == CHANGE_MOVE ? change->to : change->at;

    return lost->exists && !policy_allows(policy, lost->path, NEED_CONTENT);
}

/* Others can put anything at the new name meanwhile. */
static bool can_move_back(const struct policy *policy, const struct change *change)
{
    return change->to && policy_allows(policy, change->to->path, NEED_MOVE_TREE) &&
           policy_allows(policy, change->at->path, NEED_MAKE_TREE) &&
           move_keeps_deep_rules(policy, change->to->path, change->at->path);
}

int git_record_change(struct guard *guard, const struct git_member *member, const struct change *change, bool may_lose,
                      struct change_maker maker, int *ret_result)
{
    struct remembered_change remembered = { .change = change, .maker = maker };
    const struct policy *policy = guard->run->policy;
    struct git_invocation *outermost;
    const char *inside = NULL;
    bool is_refused;
    int r = 0;

    if (member->invocation)
        inside = policy_within_git_directory(policy, change->at->path);
    if (!member->invocation || (is_among_objects(inside) && !git_invocation_is_refused(member->invocation)))
        return recorder_apply(&guard->recorder, change, may_lose, maker, ret_result);
    outermost = git_invocation_outermost(member->invocation);
    remembered.rewind = &outermost->rewind;
    remembered.facts = (struct rewind_facts){ .part = member->invocation->serial,
                                              .process = member->process.pid,
                                              .keeps_open = stays_open(policy, change->at, inside),
                                              .is_protected = destroys_protected(policy, change),
                                              .can_move_back = can_move_back(policy, change) };
    maker = (struct change_maker){ .make = remember_and_make, .context = &remembered };
    *ret_result = -EROFS;
    pthread_mutex_lock(&outermost->lock);
    is_refused = git_invocation_is_refused(member->invocation);
    if (!is_refused)
        r = recorder_apply(&guard->recorder, change, may_lose, maker, ret_result);
    pthread_mutex_unlock(&outermost->lock);
    if (is_refused)
        git_invocation_stop(guard, member->invocation);
    return r;
}

void git_note_pause(const struct git_member *member)
{
    struct git_invocation *outermost;

    if (!member->invocation)
        return;
    outermost = git_invocation_outermost(member->invocation);
    pthread_mutex_lock(&outermost->lock);
    rewind_pause(&outermost->rewind);
    pthread_mutex_unlock(&outermost->lock);
}

void git_note_stat(const struct git_member *member, const struct stat *seen, const char *path)
{
    struct git_invocation *outermost;

    if (!member->invocation)
        return;
    outermost = git_invocation_outermost(member->invocation);
    pthread_mutex_lock(&outermost->lock);
    index_stats_add(&outermost->index_stats, seen, path);
    pthread_mutex_unlock(&outermost->lock);
}

bool git_correct_index(const struct git_member *member, const struct place *file, struct buf *index)
{
    struct git_invocation *outermost = git_invocation_outermost(member->invocation);
    bool is_corrected;

    pthread_mutex_lock(&outermost->lock);
    is_corrected = index_stats_correct(&outermost->index_stats, file, index);
    pthread_mutex_unlock(&outermost->lock);
    return is_corrected;
}
