#include "tracer/linux/trap.h"

#include <fcntl.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "base/text.h"
#include "policy/paths/moves.h"
#include "tracer/linux/abi/kernel.h"

int trap_act_as_caller(struct trap *trap)
{
    int r;

    if (trap->borrowed_ids)
        r = 1;
    else
        r = identity_assume(&trap->broker->identity, &trap->caller, trap->real_ids);
    trap->borrowed_ids = r > 0;
    if (r < 0)
        return r;
    return 0;
}

void trap_act_as_supervisor(struct trap *trap)
{
    if (trap->borrowed_ids)
        identity_restore(&trap->broker->identity);
    trap->borrowed_ids = false;
}

int trap_refuse(struct trap *trap, enum op op, const char *path, const char *reason, int error)
{
    copy_text(trap->denied_path, sizeof(trap->denied_path), path);
    trap->denial = (struct denial){ .op = op, .path = trap->denied_path, .reason = reason };
    trap->refusal = error;
    return TRAP_REFUSED;
}

void trap_add_debug_note(struct trap *trap, const char *format, ...)
{
    va_list args;

    buf_add_text(&trap->debug_notes, "; ");
    va_start(args, format);
    buf_vprintf(&trap->debug_notes, format, args);
    va_end(args);
}

static void debug_ruling(struct trap *trap, enum op op, const char *path, const struct ruling *ruling)
{
    const char *verdict = ruling->verdict == VERDICT_ALLOW ? "allow" : "deny";

    if (ruling->rule)
        trap_debug(trap, "%s %s: %s, by the rule for %s (%s)", op_name(op), path, verdict, ruling->rule->path,
                   ruling->rule->why);
    else
        trap_debug(trap, "%s %s: %s, as no rule covers it", op_name(op), path, verdict);
}

int trap_refuse_call(struct trap *trap, const char *call, const char *reason, int error)
{
    trap_refuse(trap, OP_CALL, "", reason, error);
    trap->denial.call = call;
    return TRAP_REFUSED;
}

static bool is_about_tree(enum need need)
{
    return need == NEED_MAKE_TREE || need == NEED_MOVE_TREE;
}

int trap_pass(struct trap *trap)
{
    const struct denial *denial = &trap->denial;

    if (strv_add(&trap->passes, denial->path) < 0)
        return -ENOMEM;
    if (is_about_tree(denial->need) && strv_add(&trap->tree_passes, denial->path) < 0)
        return -ENOMEM;
    return TRAP_AGAIN;
}

int trap_tie_passes(struct trap *trap, const struct place *from, const struct place *to)
{
    struct strv *paths = &trap->passed_for;

    if (paths->count == 2 && text_equal(paths->items[0], from->path) && text_equal(paths->items[1], to->path))
        return 0;
    strv_free(&trap->passes);
    strv_free(&trap->tree_passes);
    strv_free(paths);
    return strv_add_all(paths, (char *[]){ (char *)from->path, (char *)to->path, NULL });
}

static bool can_be_proposed(const struct trap *trap, const struct proposal *proposal)
{
    const struct rule *rule = trap->denial.ruling.rule;

    if (!trap->broker->handlers.on_proposal || proposal->at->abridged || (proposal->to && proposal->to->abridged))
        return false;
    /* Cargo makes a writable place under a temporary name beside it. */
    if (!rule)
        return trap->denial.op == OP_MKDIR;
    return rule->origin == ORIGIN_DEFAULT && rule->effect != EFFECT_HIDDEN;
}

int trap_propose(struct trap *trap, struct proposal *proposal, int natural)
{
    const struct event_handlers *handlers = &trap->broker->handlers;
    enum reaction reaction;
    int result = 0;

    proposal->is_blocked = natural == -EEXIST || natural == -ENOTEMPTY;
    if (!can_be_proposed(trap, proposal) || (natural < 0 && !proposal->is_blocked))
        return trap_refused_unless(natural);
    if (proposal->opens && (trap->arguments.flags & O_CREAT))
        result = trap_creation_mode(trap, proposal->at->folder, trap->arguments.mode);
    if (result < 0)
        return result;
    if (proposal->opens) {
        proposal->mode = (mode_t)result;
        proposal->flags = (int)trap->arguments.flags;
    }
    proposal->denial = &trap->denial;
    proposal->uid = (uid_t)setfsuid((uid_t)-1);
    proposal->gid = (gid_t)setfsgid((gid_t)-1);
    if (!trap->caller.call->ops->waits(trap->caller.call))
        return -ESRCH;
    trap_act_as_supervisor(trap);
    reaction = handlers->on_proposal(handlers->context, &trap->caller, proposal, &result);
    if (reaction == REACTION_REFUSE)
        return trap_refused_unless(natural);
    trap_debug(trap, "%s on review", reaction == REACTION_ANSWERED ? "answered" : "allowed");
    if (reaction == REACTION_ANSWERED)
        return result;
    if (reaction == REACTION_PASS)
        return trap_pass(trap);
    return TRAP_AGAIN;
}

bool trap_may(struct trap *trap, enum op op, const struct place *place, enum need need)
{
    struct ruling ruling;

    /* A hidden file keeps its secret after it was deleted, for whoever has pinned it. */
    if (place->placement == PLACE_NAMELESS && (need != NEED_READ || *place->path != '/')) {
        trap_debug(trap, "%s %s: allow, as it has no name", op_name(op), place->path);
        return true;
    }
    if (place->placement == PLACE_LOST) {
        trap_refuse(trap, op, place->path, "stile cannot tell where it lies", -EROFS);
        return false;
    }
    if (place->abridged && deep_rule_reaches(trap->broker->policy, place->path, need)) {
        trap_refuse(trap, op, place->path, "its path is too long to be held against a rule with **", -ENAMETOOLONG);
        return false;
    }
    ruling = policy_judge(trap->broker->policy, place->path, need);
    if (debug_is_on())
        debug_ruling(trap, op, place->path, &ruling);
    if (ruling.verdict == VERDICT_ALLOW ||
        strv_contains(is_about_tree(need) ? &trap->tree_passes : &trap->passes, place->path))
        return true;
    trap_refuse(trap, op, place->path, NULL, -EROFS);
    trap->denial.ruling = ruling;
    trap->denial.need = need;
    if (ruling.rule && ruling.rule->effect == EFFECT_HIDDEN && need == NEED_READ)
        trap->refusal = -EACCES;
    trap->denial.is_temporary_name = op == OP_CREATE && (trap->arguments.flags & O_EXCL);
    trap->denial.is_appending = (op == OP_CREATE || op == OP_WRITE) && (trap->arguments.flags & O_APPEND);
    return false;
}

int trap_permits(const struct trap *trap, int fd, int mode)
{
    return or_errno(faccessat(trap->broker->own_descriptors, PIN_LINK(fd), mode, AT_EACCESS));
}

/* No call reads an attribute of a pinned file itself, and before Linux 6.13 the only way is the slow one by /proc. */
static bool has_default_acl(int folder)
{
    static const char name[] = "system.posix_acl_default";
    struct xattr_arguments only_size = { 0 };
    long size = syscall(NR_getxattrat, folder, ".", 0, name, &only_size, sizeof(only_size));

    if (size < 0 && errno != ENODATA)
        size = getxattr(PIN_PATH(folder), name, NULL, 0);
    return size > 0;
}

/*
 * The umask is read for each file that is made, because trapping umask() is not safe: a signal could fail the trapped
 * call with EINTR, which programs would take for the old mask. The supervisor's own umask is zero.
 */
int trap_creation_mode(struct trap *trap, int folder, mode_t mode)
{
    int mask = caller_umask(&trap->caller);

    if (mask < 0)
        return mask;
    if ((mode & (mode_t)mask) && !has_default_acl(folder))
        mode &= ~(mode_t)mask;
    return (int)mode;
}

struct pending_change {
    struct trap *trap;
    const struct change *change;
    change_call *call;
    const void *details;
};

static int make_as_caller(void *context)
{
    const struct pending_change *pending = context;
    struct trap *trap = pending->trap;
    int r;

    /* It waited for an answer, and meanwhile the names may have come to mean something else. */
    if (trap->caller.waited)
        return TRAP_AGAIN;
    r = trap_act_as_caller(trap);
    if (r < 0)
        return r;
    r = pending->call(trap, pending->change, pending->details);
    trap_act_as_supervisor(trap);
    return r;
}

int trap_make_change(struct trap *trap, const struct change *change, change_call *call, const void *details)
{
    struct pending_change pending = { .trap = trap, .change = change, .call = call, .details = details };
    struct change_maker maker = { .make = make_as_caller, .context = &pending };
    const struct event_handlers *handlers = &trap->broker->handlers;

    if (!trap->caller.call->ops->waits(trap->caller.call))
        return -ESRCH;
    trap_act_as_supervisor(trap);
    trap->caller.waited = false;
    return handlers->on_change(handlers->context, &trap->caller, change, maker);
}
