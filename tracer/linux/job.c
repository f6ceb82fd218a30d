#include "tracer/linux/job.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "base/text.h"

int job_act_as_caller(struct job *job)
{
    int r;

    if (job->borrowed_ids)
        r = 1;
    else
        r = identity_assume(&job->broker->identity, &job->caller, job->real_ids);
    job->borrowed_ids = r > 0;
    if (r < 0)
        return r;
    return 0;
}

void job_act_as_supervisor(struct job *job)
{
    if (job->borrowed_ids)
        identity_restore(&job->broker->identity);
    job->borrowed_ids = false;
}

int job_refuse(struct job *job, enum op op, const char *path, const char *reason, int error)
{
    copy_text(job->denied_path, sizeof(job->denied_path), path);
    job->denial = (struct denial){ .op = op, .path = job->denied_path, .reason = reason };
    job->refusal = error;
    return JOB_REFUSED;
}

void job_add_debug_note(struct job *job, const char *format, ...)
{
    va_list args;

    buf_add_text(&job->debug_notes, "; ");
    va_start(args, format);
    buf_vprintf(&job->debug_notes, format, args);
    va_end(args);
}

static void debug_ruling(struct job *job, enum op op, const char *path, const struct ruling *ruling)
{
    const char *verdict = ruling->verdict == VERDICT_ALLOW ? "allow" : "deny";

    if (ruling->rule)
        job_debug(job, "%s %s: %s, by the rule for %s (%s)", op_name(op), path, verdict, ruling->rule->path,
                  ruling->rule->why);
    else
        job_debug(job, "%s %s: %s, as no rule covers it", op_name(op), path, verdict);
}

int job_refuse_call(struct job *job, const char *call, const char *reason, int error)
{
    job_refuse(job, OP_CALL, "", reason, error);
    job->denial.call = call;
    return JOB_REFUSED;
}

bool job_may(struct job *job, enum op op, const struct place *place, enum need need)
{
    struct ruling ruling;

    /* A hidden file keeps its secret after it was deleted, for whoever has pinned it. */
    if (place->placement == PLACE_NAMELESS && (need != NEED_READ || *place->path != '/')) {
        job_debug(job, "%s %s: allow, as it has no name", op_name(op), place->path);
        return true;
    }
    if (place->placement == PLACE_LOST) {
        job_refuse(job, op, place->path, "stile cannot tell where it lies", -EROFS);
        return false;
    }
    ruling = policy_judge(job->broker->policy, place->path, need);
    if (debug_is_on())
        debug_ruling(job, op, place->path, &ruling);
    if (ruling.verdict == VERDICT_ALLOW || strv_contains(&job->passes, place->path))
        return true;
    job_refuse(job, op, place->path, NULL, -EROFS);
    job->denial.ruling = ruling;
    job->denial.need = need;
    if (ruling.rule && ruling.rule->effect == EFFECT_HIDDEN && need == NEED_READ)
        job->refusal = -EACCES;
    job->denial.is_temporary_name = op == OP_CREATE && (job->request.flags & O_EXCL);
    return false;
}

int job_permits(const struct job *job, int fd, int mode)
{
    return or_errno(faccessat(job->broker->own_descriptors, PIN_LINK(fd), mode, AT_EACCESS));
}

/*
 * The umask is read for each file that is made, because trapping umask() is not safe: a signal could fail the trapped
 * call with EINTR, which programs would take for the old mask. The supervisor's own umask is zero.
 */
int job_creation_mode(struct job *job, int folder, mode_t mode)
{
    int mask = caller_umask(&job->caller);

    if (mask < 0)
        return mask;
    if ((mode & (mode_t)mask) && getxattr(PIN_PATH(folder), "system.posix_acl_default", NULL, 0) <= 0)
        mode &= ~(mode_t)mask;
    return (int)mode;
}

struct pending_change {
    struct job *job;
    const struct change *change;
    change_call *call;
    const void *details;
};

static int make_as_caller(void *context)
{
    const struct pending_change *pending = context;
    struct job *job = pending->job;
    int r;

    /* It waited for an answer, and meanwhile the names may have come to mean something else. */
    if (job->caller.waited)
        return JOB_AGAIN;
    r = job_act_as_caller(job);
    if (r < 0)
        return r;
    r = pending->call(job, pending->change, pending->details);
    job_act_as_supervisor(job);
    return r;
}

int job_make_change(struct job *job, const struct change *change, change_call *call, const void *details)
{
    struct pending_change pending = { .job = job, .change = change, .call = call, .details = details };
    struct change_maker maker = { .make = make_as_caller, .context = &pending };
    const struct event_handlers *handlers = &job->broker->handlers;

    if (!job->caller.call->ops->waits(job->caller.call))
        return -ESRCH;
    job_act_as_supervisor(job);
    job->caller.waited = false;
    return handlers->on_change(handlers->context, &job->caller, change, maker);
}
