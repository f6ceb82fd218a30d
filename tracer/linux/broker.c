#include "tracer/linux/broker.h"

#include <malloc.h>
#include <sys/ptrace.h>

#include "base/io.h"
#include "base/text.h"
#include "policy/net/host_rules.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/broker_listen.h"
#include "tracer/linux/decode.h"
#include "tracer/linux/floor.h"
#include "tracer/linux/socket_side.h"

/* Each further try needs the disk to change, or a question to be answered, in mid-call. */
#define MAX_TRIES 64

bool can_borrow_descriptors(void)
{
    return syscall(SYS_pidfd_getfd, -1, 0, 0) < 0 && errno == EBADF;
}

bool can_use_ptrace(void)
{
    return ptrace(PTRACE_CONT, -1, 0, 0) < 0 && errno == ESRCH;
}

int yama_scope(void)
{
    auto_buf text = { 0 };

    read_file_at(AT_FDCWD, "/proc/sys/kernel/yama/ptrace_scope", 16, &text);
    return (int)strtol(buf_text(&text), NULL, 10);
}

/* The kernel checks the flags before it reads the program. */
bool kernel_restarts_calls(void)
{
    unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | FILTER_FLAG_WAIT_KILLABLE_RECV;

    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | FILTER_FLAG_RESTART_BEFORE_RECV, NULL) < 0 &&
           errno == EFAULT;
}

int broker_init(struct broker *broker, const struct policy *policy, const struct event_handlers *handlers,
                struct error *error)
{
    int r;

    *broker = (struct broker){ policy,
                               *handlers,
                               .landlock = floor_abi(),
                               .borrows = can_borrow_descriptors(),
                               .may_trace = can_use_ptrace(),
                               .kernel_restarts = kernel_restarts_calls(),
                               .has_host_rules = policy_has_host_rules(policy),
                               .ties_sockets = policy_closes_other_machines(policy),
                               .kept_sockets.lock = PTHREAD_MUTEX_INITIALIZER,
                               .redirections.lock = PTHREAD_MUTEX_INITIALIZER,
                               .names = PTHREAD_RWLOCK_INITIALIZER };
    invariant(!broker->has_host_rules || handlers->on_destination);
    if (listen_mark_supervisor() < 0)
        return fail_with_cause(error, last_error(), "cannot set up the broker");
    if (broker_has_own_network(broker)) {
        r = socket_sides_init(broker, error);
        if (r < 0)
            return r;
    }
    broker->own_descriptors = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (broker->own_descriptors < 0)
        return fail_with_cause(error, last_error(), "the sandbox needs /proc");
    broker->projects = calloc(policy->projects.count + 1, sizeof(int));
    if (!broker->projects)
        return fail_with_cause(error, -ENOMEM, "cannot set up the broker");
    r = identity_init(&broker->identity);
    if (r == 0)
        r = devices_init(&broker->devices, broker->own_descriptors);
    /* The kernel hides such a process, and all that it starts, from its own user. */
    if (r == 0 && broker->identity.changed && !identity_reads_anyone(&broker->identity))
        return fail(error, -EPERM,
                    "stile's real and effective user or group differ, so it could not read the command's calls; "
                    "start it with the two alike");
    for (size_t i = 0; r >= 0 && i < policy->projects.count; i++)
        r = broker->projects[i] = or_errno(open(policy->projects.items[i], O_PATH | O_CLOEXEC));
    if (r < 0)
        return fail_with_cause(error, r, "cannot set up the broker");
    return 0;
}

int broker_ready(struct broker *broker)
{
    umask(0);
    /* A heap for each thread would cost start-up time and memory, and little is allocated for a call. */
    mallopt(M_ARENA_MAX, 1);
    return identity_confine_supervisor(&broker->identity);
}

static int serve_settled(struct trap *trap)
{
    trap->reply.kind = REPLY_SETTLED;
    return 0;
}

/* Such calls are the caller's own business; the broker only has to know that they were made. */
static int serve_notice(struct trap *trap)
{
    const struct syscall_row *row = trap->arguments.row;
    struct identity *identity = &trap->broker->identity;
    uint32_t own = row->kind == CALL_SET_UID ? identity->uid : identity->gid;

    if (row->kind == CALL_CHROOT)
        trap->broker->chrooted = true;
    if (row->kind == CALL_SET_RIGHTS)
        identity->changed = true;
    /* make and posix_spawn() set the ids that they have already. */
    for (size_t i = 0; i < row->count; i++)
        if ((uint32_t)trap->arguments.values[i] != own && (uint32_t)trap->arguments.values[i] != UINT32_MAX)
            identity->changed = true;
    return trap_continue(trap);
}

static int (*const servers[CALL_KINDS])(struct trap *trap) = {
    [CALL_OPEN] = serve_open,
    [CALL_OPEN_HOW] = serve_open,
    [CALL_MKDIR] = serve_make,
    [CALL_MKNOD] = serve_make,
    [CALL_SYMLINK] = serve_make,
    [CALL_LINK] = serve_link,
    [CALL_UNLINK] = serve_unlink,
    [CALL_RENAME] = serve_rename,
    [CALL_BIND] = serve_bind,
    [CALL_TRUNCATE] = serve_metadata,
    [CALL_CUT] = serve_cut,
    [CALL_CHMOD] = serve_metadata,
    [CALL_CHOWN] = serve_metadata,
    [CALL_UTIME] = serve_metadata,
    [CALL_UTIMES] = serve_metadata,
    [CALL_UTIMENS] = serve_metadata,
    [CALL_SETXATTR] = serve_metadata,
    [CALL_SETXATTR_AT] = serve_metadata,
    [CALL_REMOVEXATTR] = serve_metadata,
    [CALL_SET_FLAGS] = serve_metadata,
    [CALL_FILE_SETATTR] = serve_metadata,
    [CALL_CONNECT] = serve_connect,
    [CALL_SOCKET] = serve_socket,
    [CALL_SEND_TO] = serve_send_to,
    [CALL_SEND_MESSAGE] = serve_send_message,
    [CALL_SEND_MESSAGES] = serve_send_messages,
    [CALL_LISTEN] = serve_listen,
    [CALL_RECEIVE_FROM] = serve_receive_from,
    [CALL_RECEIVE_MESSAGE] = serve_receive_message,
    [CALL_PEER_NAME] = serve_peer_name,
    [CALL_ACCESS] = serve_access,
    [CALL_OPEN_QUEUE] = serve_queue,
    [CALL_LOCK] = serve_settled,
    [CALL_EXEC] = serve_exec,
    [CALL_SET_UID] = serve_notice,
    [CALL_SET_GID] = serve_notice,
    [CALL_SET_RIGHTS] = serve_notice,
    [CALL_CHROOT] = serve_notice,
    [CALL_SET_HANDLER] = serve_set_handler,
    [CALL_ATTACH] = serve_attach,
    [CALL_KILL] = serve_kill,
    [CALL_REQUEST] = serve_request,
};

/* Tells the supervisor of the noted denial. TRAP_AGAIN if it lets the path through. */
static int report_denial(struct trap *trap)
{
    const struct event_handlers *handlers = &trap->broker->handlers;
    const struct denial *denial = &trap->denial;
    bool can_be_lifted = !denial->is_final && (!denial->reason || denial->grant != GRANT_NONE);
    enum reaction reaction;

    if (denial->reason)
        trap_debug(trap, "%s %s: deny, as %s", denied_op_name(denial->op, denial->call), denial->path, denial->reason);
    reaction = handlers->on_denial(handlers->context, &trap->caller, denial);
    if (trap->caller.interruption)
        return trap->caller.interruption;
    if (reaction == REACTION_REFUSE || !can_be_lifted)
        return trap->refusal;
    trap_debug(trap, "allowed by an answer");
    if (reaction == REACTION_PASS)
        return trap_pass(trap);
    return TRAP_AGAIN;
}

static int serve_until_settled(struct trap *trap, const struct syscall_row *row)
{
    const struct event_handlers *handlers = &trap->broker->handlers;

    if (trap_has_drafts(trap) && row->path)
        handlers->on_call(handlers->context, &trap->caller);
    if (trap->caller.interruption)
        return trap->caller.interruption;
    for (int i = 0; i < MAX_TRIES; i++) {
        int r;

        trap->reply = (struct reply){ REPLY_RESULT };
        r = servers[row->kind](trap);

        trap_act_as_supervisor(trap);
        if (r == TRAP_REFUSED)
            r = report_denial(trap);
        if (r != TRAP_AGAIN)
            return r;
    }
    return -EBUSY;
}

/* A call that this kernel lacks must seem absent in the sandbox too. With no valid argument it can do nothing. */
static bool kernel_lacks(const struct syscall_row *row)
{
    return row->nr >= NR_fchmodat2 && syscall(row->nr, -1, -1, -1, -1, -1, -1) < 0 && errno == ENOSYS;
}

/* The mark may stay in its register, so a real call is told by its first arguments. */
static bool is_probe(const struct call *call)
{
    return call->args[5] == PROBE_MARK && call->args[0] == UINT64_MAX;
}

static bool is_unreadable(const struct caller *caller)
{
    char byte;

    return caller_read(caller, 0, &byte, 1) == -EPERM;
}

static int refuse_unreadable(struct trap *trap, const struct syscall_row *row)
{
    const struct identity *identity = &trap->broker->identity;

    trap_refuse_call(trap, row->name, "stile may not read this process's memory", -EPERM);
    if (identity->changed && identity_loses_callers(identity)) {
        trap->denial.reason = "stile lacks CAP_SYS_PTRACE, so it may not read a process that changed its user or group";
        trap->denial.advice = "to allow it, start stile as that user, or give the container --cap-add SYS_PTRACE";
    }
    if (yama_scope() > (identity_reads_anyone(identity) ? 2 : 1)) {
        trap->denial.reason = "kernel.yama.ptrace_scope keeps stile from reading the command's calls";
        trap->denial.advice = "to allow it, set kernel.yama.ptrace_scope to 1";
    }
    return report_denial(trap);
}

static int serve(struct trap *trap, const struct call *call)
{
    bool foreign = call->arch != architecture.audit || (call->nr & X32_CALL_BIT);
    const struct syscall_row *row = NULL;
    int r;

    if (!foreign)
        row = syscall_row_for(call->nr, call->args);
    if (foreign) {
        trap_refuse_call(trap, "32-bit-call", "only this processor's own system calls are checked", -ENOSYS);
        return report_denial(trap);
    }
    if (!row)
        return -ENOSYS;
    if (is_probe(call))
        return -PROBE_ERRNO;
    if (!servers[row->kind]) {
        trap_refuse_call(trap, row->name, text_or(row->why, "it is not allowed"), -EPERM);
        return report_denial(trap);
    }
    if (kernel_lacks(row))
        r = -ENOSYS;
    else
        r = decode_call(&trap->caller, row, &trap->arguments);
    if (r == DECODED_NOTHING)
        return 0;
    if (r == 0) {
        r = serve_until_settled(trap, row);
        if (r < 0 && row->path && !trap->debug_notes.length)
            trap_debug(trap, "%s: not judged", trap->arguments.at.path);
    }
    if (r != -EPERM || !is_unreadable(&trap->caller))
        return r;
    return refuse_unreadable(trap, row);
}

static void debug_call(const struct trap *trap, const struct call *call)
{
    const struct syscall_row *row = NULL;
    const struct reply *reply = &trap->reply;
    auto_buf line = { 0 };

    if (call->arch == architecture.audit)
        row = syscall_row_for(call->nr, call->args);
    if (row)
        buf_add_text(&line, row->name);
    else
        buf_printf(&line, "call %d", call->nr);
    if (reply->value < 0)
        buf_printf(&line, " = %s", text_or(strerrorname_np(-reply->value), "restart"));
    else if (reply->kind == REPLY_RESULT)
        buf_printf(&line, " = %d", reply->value);
    else if (reply->kind == REPLY_DESCRIPTOR)
        buf_add_text(&line, " = a descriptor");
    else
        buf_add_text(&line, " goes on in the kernel");
    log_debug("[%d] %s%s", call->tid, buf_text(&line), buf_text(&trap->debug_notes));
}

/* "Continue" is never a permission, so these are the only kinds that may go on in the kernel. See docs/broker.md. */
static bool may_continue(const struct trap *trap)
{
    switch (trap->arguments.row->kind) {
    case CALL_OPEN:
        return trap->broker->landlock || !(trap->arguments.flags & O_CHANGING);
    case CALL_CONNECT:
        return !broker_has_sockets(trap->broker);
    case CALL_BIND:
        return !trap->broker->borrows || (trap->broker->landlock && !*trap->arguments.at.path);
    case CALL_LISTEN:
        return trap->broker->policy->network == NETWORK_ALL;
    case CALL_SOCKET:
    case CALL_SEND_TO:
    case CALL_SEND_MESSAGE:
    case CALL_SEND_MESSAGES:
    case CALL_RECEIVE_FROM:
    case CALL_RECEIVE_MESSAGE:
    case CALL_PEER_NAME:
    case CALL_CUT:
    case CALL_LOCK:
    case CALL_EXEC:
    case CALL_SET_UID:
    case CALL_SET_GID:
    case CALL_SET_RIGHTS:
    case CALL_CHROOT:
    case CALL_SET_HANDLER:
    case CALL_ATTACH:
    case CALL_KILL:
        return true;
    default:
        return false;
    }
}

struct reply broker_serve(struct broker *broker, const struct call *call)
{
    struct trap trap;
    int r;

    /* The buffers at its end are large, and are left as they are. */
    memset(&trap, 0, offsetof(struct trap, denied_path));
    trap.broker = broker;
    trap.caller = (struct caller){ .call = call, .tid = call->tid };
    trap.arguments.data = NULL;
    r = serve(&trap, call);
    if (r < 0)
        trap.reply = (struct reply){ .kind = REPLY_RESULT };
    trap.reply.value = r;

    invariant(r != TRAP_REFUSED && r != TRAP_AGAIN);
    invariant(!trap.borrowed_ids);
    invariant(trap.reply.kind == REPLY_RESULT || trap.reply.kind == REPLY_DESCRIPTOR || may_continue(&trap));
    if (debug_is_on())
        debug_call(&trap, call);

    call_arguments_free(&trap.arguments);
    strv_free(&trap.passes);
    strv_free(&trap.tree_passes);
    strv_free(&trap.passed_for);
    buf_free(&trap.debug_notes);
    caller_free(&trap.caller);
    return trap.reply;
}
