/* One call on its way through the broker, and the steps that all kinds of call share. */
#pragma once

#include "base/debug.h"
#include "base/os/linux/pin.h"
#include "tracer/linux/broker.h"
#include "tracer/linux/decode.h"

/* Besides 0 and -errno, a step may end in one of these. */
#define JOB_REFUSED (-5000) /* `denial` says why */
#define JOB_AGAIN (-5001)   /* the disk changed under it: resolve and judge anew */

struct job {
    struct broker *broker;
    struct caller caller;
    struct reply reply;
    bool borrowed_ids, real_ids;
    struct strv passes; /* paths that `on_denial` let through */
    struct denial denial;
    struct buf debug_notes; /* for the call's line in the debug output */
    int refusal;            /* the -errno that the caller gets for it */
    char denied_path[PLACE_PATH_MAX];
    struct request request;
};

/* Switches this thread to the caller's identity and back. Both may be repeated. */
int job_act_as_caller(struct job *job);
void job_act_as_supervisor(struct job *job);

/* Whether the policy lets `op` have `need` of the place. If not, the denial is noted for JOB_REFUSED. */
bool job_may(struct job *job, enum op op, const struct place *place, enum need need);

/* Notes a denial that no rule could lift, and returns JOB_REFUSED. */
int job_refuse(struct job *job, enum op op, const char *path, const char *reason, int error);

/* The same for a system call that is refused as a whole. */
int job_refuse_call(struct job *job, const char *call, const char *reason, int error);

/* Adds a clause to the call's line in the debug output, if that is on. */
#define job_debug(job, ...)                       \
    do {                                          \
        if (debug_is_on())                        \
            job_add_debug_note(job, __VA_ARGS__); \
    } while (0)

void job_add_debug_note(struct job *job, const char *format, ...) PRINTF_LIKE(2, 3);

/* JOB_REFUSED, unless the kernel would have failed the call anyway with `natural`. */
static inline int job_refused_unless(int natural)
{
    if (natural < 0)
        return natural;
    return JOB_REFUSED;
}

/* Lets the call go on in the kernel. It is a server's last step, so that no failure can follow. */
static inline int job_continue(struct job *job)
{
    job->reply.kind = REPLY_CONTINUE;
    return 0;
}

/* The same for a call that may block there. */
static inline int job_continue_waiting(struct job *job)
{
    job->reply.may_wait = true;
    return job_continue(job);
}

/* Whether the caller's own permissions give `mode` on a pinned file: 0 or -errno. */
int job_permits(const struct job *job, int fd, int mode);

/* `mode` less the caller's umask, unless a default ACL on `folder` takes the umask's place. Or -errno. */
int job_creation_mode(struct job *job, int folder, mode_t mode);

/* Makes the call behind a change, as the caller. Returns the call's result. */
typedef int change_call(struct job *job, const struct change *change, const void *details);

/* Shows a change that is allowed to the supervisor, which has `call` make it. `details` is for `call`. */
int job_make_change(struct job *job, const struct change *change, change_call *call, const void *details);

/* One for each kind of call. They return the call's result, having set `reply.kind` if it is not a plain one. */
int serve_open(struct job *job);
int serve_queue(struct job *job);
int serve_make(struct job *job);
int serve_link(struct job *job);
int serve_unlink(struct job *job);
int serve_rename(struct job *job);
int serve_bind(struct job *job);
int serve_connect(struct job *job);
int serve_socket(struct job *job);
int serve_send_to(struct job *job);
int serve_send_message(struct job *job);
int serve_send_messages(struct job *job);
int serve_metadata(struct job *job);
int serve_cut(struct job *job);
int serve_exec(struct job *job);
int serve_access(struct job *job);
int serve_set_handler(struct job *job);
int serve_attach(struct job *job);
