/* One call on its way through the broker, and the steps that all kinds of call share. */
#pragma once

#include "base/debug.h"
#include "base/os/linux/pin.h"
#include "tracer/linux/broker.h"
#include "tracer/linux/decode.h"

/* Besides 0 and -errno, a step may end in one of these. */
#define TRAP_REFUSED (-5000) /* `denial` says why */
#define TRAP_AGAIN (-5001)   /* the disk changed under it: resolve and judge anew */

struct trap {
    struct broker *broker;
    struct caller caller;
    struct reply reply;
    bool borrowed_ids, real_ids;
    struct strv passes;      /* paths that a handler has let through */
    struct strv tree_passes; /* those of them at which that holds for a link or a folder too */
    struct strv passed_for;  /* the two paths of the rename that they are for */
    struct denial denial;
    struct buf debug_notes; /* for the call's line in the debug output */
    int refusal;            /* the -errno that the caller gets for it */
    char denied_path[PLACE_PATH_MAX];
    struct call_arguments arguments;
};

/* Switches this thread to the caller's identity and back. Both may be repeated. */
int trap_act_as_caller(struct trap *trap);
void trap_act_as_supervisor(struct trap *trap);

/* Whether the policy lets `op` have `need` of the place. If not, the denial is noted for TRAP_REFUSED. */
bool trap_may(struct trap *trap, enum op op, const struct place *place, enum need need);

/* Notes a denial that no rule could lift, and returns TRAP_REFUSED. */
int trap_refuse(struct trap *trap, enum op op, const char *path, const char *reason, int error);

/* The same for a system call that is refused as a whole. */
int trap_refuse_call(struct trap *trap, const char *call, const char *reason, int error);

/* Adds a clause to the call's line in the debug output, if that is on. */
#define trap_debug(trap, ...)                       \
    do {                                            \
        if (debug_is_on())                          \
            trap_add_debug_note(trap, __VA_ARGS__); \
    } while (0)

void trap_add_debug_note(struct trap *trap, const char *format, ...) PRINTF_LIKE(2, 3);

/* TRAP_REFUSED, unless the kernel would have failed the call anyway with `natural`. */
static inline int trap_refused_unless(int natural)
{
    if (natural < 0)
        return natural;
    return TRAP_REFUSED;
}

/* The same, after showing the noted denial to the supervisor as a proposal. It may end in any other result. */
int trap_propose(struct trap *trap, struct proposal *proposal, int natural);

/* Lets the path of the noted denial through for this call. TRAP_AGAIN, or -ENOMEM. */
int trap_pass(struct trap *trap);

/* Withdraws the passes if a rename has come to mean other paths since they were given. */
int trap_tie_passes(struct trap *trap, const struct place *from, const struct place *to);

/* Whether the supervisor holds changes back, so that a name which is taken may seem free to the caller. */
static inline bool trap_has_drafts(const struct trap *trap)
{
    return trap->broker->handlers.holds_drafts && *trap->broker->handlers.holds_drafts;
}

/* Lets the call go on in the kernel. It is a server's last step, so that no failure can follow. */
static inline int trap_continue(struct trap *trap)
{
    trap->reply.kind = REPLY_CONTINUE;
    return 0;
}

/* The same for a call that may block there. */
static inline int trap_continue_waiting(struct trap *trap)
{
    trap->reply.may_wait = true;
    return trap_continue(trap);
}

/* Whether the caller's own permissions give `mode` on a pinned file: 0 or -errno. */
int trap_permits(const struct trap *trap, int fd, int mode);

/* `mode` less the caller's umask, unless a default ACL on `folder` takes the umask's place. Or -errno. */
int trap_creation_mode(struct trap *trap, int folder, mode_t mode);

/* Makes the call behind a change, as the caller. Returns the call's result. */
typedef int change_call(struct trap *trap, const struct change *change, const void *details);

/* Shows a change that is allowed to the supervisor, which has `call` make it. `details` is for `call`. */
int trap_make_change(struct trap *trap, const struct change *change, change_call *call, const void *details);

/* One for each kind of call. They return the call's result, having set `reply.kind` if it is not a plain one. */
int serve_open(struct trap *trap);
int serve_queue(struct trap *trap);
int serve_make(struct trap *trap);
int serve_link(struct trap *trap);
int serve_unlink(struct trap *trap);
int serve_rename(struct trap *trap);
int serve_bind(struct trap *trap);
int serve_connect(struct trap *trap);
int serve_socket(struct trap *trap);
int serve_send_to(struct trap *trap);
int serve_send_message(struct trap *trap);
int serve_send_messages(struct trap *trap);
int serve_listen(struct trap *trap);
int serve_receive_from(struct trap *trap);
int serve_receive_message(struct trap *trap);
int serve_peer_name(struct trap *trap);
int serve_metadata(struct trap *trap);
int serve_cut(struct trap *trap);
int serve_exec(struct trap *trap);
int serve_access(struct trap *trap);
int serve_set_handler(struct trap *trap);
int serve_attach(struct trap *trap);
int serve_kill(struct trap *trap);
int serve_request(struct trap *trap);
