#include "tracer/linux/job.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "base/text.h"

int job_act_as_caller(struct job *job)
{
    int r = job->borrowed_ids ? 1 : identity_assume(&job->broker->identity, &job->caller, job->real_ids);

    job->borrowed_ids = r > 0;
    return r < 0 ? r : 0;
}

void job_act_as_supervisor(struct job *job)
{
    if (job->borrowed_ids)
        identity_restore(&job->broker->identity);
    job->borrowed_ids = false;
}

int job_refuse(struct job *job, const char *op, const char *path, const char *reason, int error)
{
    copy_text(job->denied_path, sizeof(job->denied_path), path);
    job->denial = (struct denial){ op, job->denied_path, reason };
    job->refusal = error;
    return JOB_REFUSED;
}

bool job_may(struct job *job, const char *op, const struct place *place, enum need need)
{
    struct ruling ruling;

    /* A hidden file keeps its secret after it was deleted, for whoever has pinned it. */
    if (place->placement == PLACE_NAMELESS && (need != NEED_READ || *place->path != '/'))
        return true;
    if (place->placement == PLACE_LOST) {
        job_refuse(job, op, place->path, "stile cannot tell where it lies", -EROFS);
        return false;
    }
    ruling = policy_judge(job->broker->policy, place->path, need);
    if (ruling.verdict == VERDICT_ALLOW || strv_contains(&job->passes, place->path))
        return true;
    job_refuse(job, op, place->path, NULL, -EROFS);
    job->denial.ruling = ruling;
    job->denial.need = need;
    if (ruling.rule && ruling.rule->effect == EFFECT_HIDDEN && need == NEED_READ)
        job->refusal = -EACCES;
    job->denial.passing_name = equal(op, "create") && (job->request.flags & O_EXCL);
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

int job_begin(struct job *job, const struct change *change)
{
    const struct hooks *hooks = &job->broker->hooks;
    const struct call *call = job->caller.call;
    int r;

    if (!call->ops->waits(call))
        return -ESRCH;
    job_act_as_supervisor(job);
    job->caller.waited = false;
    r = hooks->before_change(hooks->context, &job->caller, change);
    if (r < 0)
        return r;
    /* It waited for an answer, and meanwhile the names may have come to mean something else. */
    r = job->caller.waited ? JOB_AGAIN : job_act_as_caller(job);
    return r < 0 ? job_end(job, change, r) : 0;
}

int job_end(struct job *job, const struct change *change, int result)
{
    const struct hooks *hooks = &job->broker->hooks;

    job_act_as_supervisor(job);
    hooks->done(hooks->context, &job->caller, change, result);
    return result;
}
