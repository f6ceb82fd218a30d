/*
 * The back end on ptrace. The supervisor's first thread is the tracer, because the kernel would give it the stops of
 * its own children whichever thread traced them. It only moves tracees along; a pool of threads serves their calls.
 */
#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/abi/syscall_table.h"
#include "tracer/linux/inject.h"
#include "tracer/linux/restart.h"
#include "tracer/linux/trap_method.h"
#include "tracer/linux/worker_pool.h"

#define OPTIONS                                                                                                     \
    (PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | \
     PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC)

enum phase { PHASE_SERVING, PHASE_INJECTING, PHASE_RESTARTING, PHASE_WITH_FLAGS };

struct traced_call {
    struct work_item item;
    enum phase phase;
    atomic_bool gone, slow;
    struct user_regs_struct saved;
    uint64_t stack;
    struct registers registers;
    struct injection injection;
    struct added_flags flags;
    struct replacement replacement; /* with a descriptor of its own until the injection takes that; else -1 */
    struct traced_call *next;
};

struct tracer {
    struct worker_pool workers;
    struct traced_call *calls;
    struct restarts restarts;
};

static bool still_waits(const struct call *call)
{
    return !((const struct traced_call *)call)->gone;
}

static void call_blocks(const struct call *call)
{
    ((struct traced_call *)call)->slow = true;
}

static int call_registers(const struct call *call, struct registers *ret)
{
    *ret = ((const struct traced_call *)call)->registers;
    if (!ret->known)
        return -ENOEXEC;
    return 0;
}

static int add_flags(const struct call *call, struct added_flags flags)
{
    ((struct traced_call *)call)->flags = flags;
    return 0;
}

/* Only the tracer's thread can act on a tracee, so this waits for the reply. */
static int replace_descriptor(const struct call *call, struct replacement replacement)
{
    struct traced_call *traced = (struct traced_call *)call;

    replacement.fd = fcntl(replacement.fd, F_DUPFD_CLOEXEC, 0);
    if (replacement.fd < 0)
        return last_error();
    close_fd(&traced->replacement.fd);
    traced->replacement = replacement;
    return 0;
}

static struct traced_call **find(struct tracer *tracer, pid_t tid)
{
    struct traced_call **link = &tracer->calls;

    while (*link && (*link)->item.call.tid != tid)
        link = &(*link)->next;
    return link;
}

static void forget(struct tracer *tracer, pid_t tid)
{
    struct traced_call **link = find(tracer, tid), *traced = *link;

    if (!traced)
        return;
    *link = traced->next;
    traced->gone = true;
    if (traced->phase == PHASE_INJECTING)
        close_fd(&traced->injection.fd);
    /* One that is being served is freed when the pool gives it back. */
    if (traced->phase != PHASE_SERVING)
        free(traced);
}

/*
 * A call that cannot be answered must not go on. With ESRCH the thread is being killed already, perhaps by another's
 * exec, and a signal to its id would hit the new program.
 */
static void give_up(pid_t tid, int error)
{
    if (error != -ESRCH)
        kill(tid, SIGKILL);
}

static void conclude(struct tracer *tracer, struct traced_call *traced, int nr, long result)
{
    pid_t tid = traced->item.call.tid;
    int r = tracee_return(tid, &traced->saved, nr, result);

    if (r < 0)
        give_up(tid, r);
    else
        ptrace(PTRACE_CONT, tid, 0, 0);
    traced->phase = PHASE_RESTARTING;
    forget(tracer, tid);
}

static int describe_stop(pid_t tid, struct __ptrace_syscall_info *info)
{
    *info = (struct __ptrace_syscall_info){ 0 };
    return or_errno(ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof(*info), info));
}

static void continue_with_flags(struct traced_call *traced)
{
    const struct call *call = &traced->item.call;
    unsigned position = traced->flags.position;
    int r = tracee_set_argument(call->tid, position, call->args[position] | traced->flags.bits);

    traced->phase = PHASE_WITH_FLAGS;
    if (r < 0)
        give_up(call->tid, r);
    else
        ptrace(PTRACE_SYSCALL, call->tid, 0, 0);
}

/* A call leaves its arguments' registers as they were. */
static void remove_flags(struct tracer *tracer, const struct traced_call *traced)
{
    const struct call *call = &traced->item.call;

    tracee_set_argument(call->tid, traced->flags.position, call->args[traced->flags.position]);
    ptrace(PTRACE_CONT, call->tid, 0, 0);
    forget(tracer, call->tid);
}

/* After a replacement, the call has the result that the broker gave it. */
static void end_injection(struct tracer *tracer, struct traced_call *traced)
{
    int result = traced->injection.result;

    if (result >= 0 && traced->item.reply.kind == REPLY_RESULT)
        result = traced->item.reply.value;
    conclude(tracer, traced, result == -ERESTARTSYS ? traced->item.call.nr : -1, result);
}

static void begin_injection(struct tracer *tracer, struct traced_call *traced, struct replacement what)
{
    pid_t tid = traced->item.call.tid;

    traced->phase = PHASE_INJECTING;
    if (injection_start(&traced->injection, tid, &traced->saved, traced->stack, what))
        ptrace(PTRACE_SYSCALL, tid, 0, 0);
    else
        end_injection(tracer, traced);
}

static void answer(struct tracer *tracer, struct traced_call *traced)
{
    struct reply reply = traced->item.reply;
    pid_t tid = traced->item.call.tid;
    struct __ptrace_syscall_info info;

    /* An exec by another thread takes over the id before we hear of it. */
    bool there = !traced->gone && describe_stop(tid, &info) > 0 && info.op == PTRACE_SYSCALL_INFO_SECCOMP;

    traced->phase = PHASE_RESTARTING;
    if (!there && reply.kind == REPLY_DESCRIPTOR)
        close(reply.value);
    if (!there)
        close_fd(&traced->replacement.fd);
    if (traced->gone) {
        free(traced);
    } else if (there && reply.kind == REPLY_WITH_FLAGS) {
        continue_with_flags(traced);
    } else if (!there || reply.kind == REPLY_CONTINUE || reply.kind == REPLY_SETTLED) {
        if (there)
            ptrace(PTRACE_CONT, tid, 0, 0);
        forget(tracer, tid);
    } else if (reply.kind == REPLY_DESCRIPTOR) {
        begin_injection(
            tracer, traced,
            (struct replacement){ .fd = reply.value, .target = LOWEST_FREE, .close_on_exec = reply.close_on_exec });
    } else if (traced->replacement.fd >= 0) {
        begin_injection(tracer, traced, traced->replacement);
    } else if (reply.value == -ERESTARTSYS && tracee_return(tid, &traced->saved, -1, -EINTR) == 0) {
        /* The kernel restarts only a call that has a number, which this one gets back once it has been skipped. */
        ptrace(PTRACE_SYSCALL, tid, 0, 0);
    } else {
        conclude(tracer, traced, -1, reply.value);
    }
}

static void handle_wake(void *state)
{
    struct tracer *tracer = state;

    for (struct work_item *item = worker_pool_collect(&tracer->workers), *next; item; item = next) {
        next = item->next;
        answer(tracer, (struct traced_call *)item);
    }
}

static void take_call(struct tracer *tracer, pid_t tid, struct traced_call *busy)
{
    static const struct call_ops ops = { still_waits, call_blocks, call_registers, add_flags, replace_descriptor };
    auto_free struct traced_call *traced = NULL;
    struct __ptrace_syscall_info info;
    int r = describe_stop(tid, &info);

    if (r < 0 || busy) {
        /* While we inject, another thread could rewrite the instruction and slip in a call of its own. */
        if (busy && busy->phase == PHASE_INJECTING && info.arch == architecture.audit &&
            injection_expects(&busy->injection, (int)info.seccomp.nr, info.seccomp.args))
            ptrace(PTRACE_SYSCALL, tid, 0, 0);
        else
            give_up(tid, r);
        return;
    }
    traced = calloc(1, sizeof(*traced));
    if (!traced ||
        ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &(struct iovec){ &traced->saved, sizeof(traced->saved) }) < 0) {
        give_up(tid, last_error());
        return;
    }
    traced->item.call = (struct call){ &ops, tid, info.arch, (int)info.seccomp.nr };
    memcpy(traced->item.call.args, info.seccomp.args, sizeof(info.seccomp.args));
    traced->replacement.fd = -1;
    traced->stack = info.stack_pointer;
    registers_of_tracee(tid, &traced->registers);
    traced->next = tracer->calls;
    tracer->calls = take_pointer(&traced);
    if (worker_pool_submit(&tracer->workers, &tracer->calls->item) < 0)
        conclude(tracer, tracer->calls, -1, -EAGAIN);
}

/* A thread that has a call under way is to stop at its end. */
static void resume(pid_t tid, const struct traced_call *traced, int signal)
{
    ptrace(traced ? PTRACE_SYSCALL : PTRACE_CONT, tid, 0, signal);
}

static void take_call_stop(struct tracer *tracer, pid_t tid, struct traced_call *traced)
{
    struct __ptrace_syscall_info info;
    bool ended = describe_stop(tid, &info) > 0 && info.op == PTRACE_SYSCALL_INFO_EXIT;

    if (traced && ended && traced->phase == PHASE_RESTARTING)
        conclude(tracer, traced, traced->item.call.nr, -ERESTARTSYS);
    else if (traced && ended && traced->phase == PHASE_WITH_FLAGS)
        remove_flags(tracer, traced);
    else if (traced && ended && !injection_step(&traced->injection, info.exit.rval))
        end_injection(tracer, traced);
    else
        resume(tid, traced, 0);
}

/*
 * A signal for a whole process goes to its first thread, but the kernel passes over one that we hold. Those that are
 * meant to end a wait are sent on to it, at the price of their sender's name.
 */
static bool send_to_first_thread(const struct tracer *tracer, pid_t tid, int signal)
{
    uint64_t blocked;
    siginfo_t info;

    if (signal != SIGINT && signal != SIGTERM && signal != SIGHUP && signal != SIGALRM && signal != SIGTSTP)
        return false;
    for (const struct traced_call *traced = tracer->calls; traced; traced = traced->next) {
        pid_t first = traced->item.call.tid;

        if (traced->slow && traced->phase == PHASE_SERVING && tgkill(first, tid, 0) == 0)
            return ptrace(PTRACE_GETSIGINFO, tid, 0, &info) == 0 &&
                   (info.si_code == SI_USER || info.si_code == SI_KERNEL) &&
                   ptrace(PTRACE_GETSIGMASK, first, sizeof(blocked), &blocked) == 0 &&
                   !(blocked & (1ULL << (signal - 1))) && tgkill(first, first, signal) == 0;
    }
    return false;
}

static bool observe(void *state, pid_t tid, int *status)
{
    struct tracer *tracer = state;
    struct traced_call *traced = *find(tracer, tid);
    int event = *status >> 16, signal = WSTOPSIG(*status);

    if (WIFEXITED(*status) || WIFSIGNALED(*status) || event == PTRACE_EVENT_EXEC) {
        forget(tracer, tid);
        traced = NULL;
    }
    if (!traced && restart_take_status(&tracer->restarts, tid, *status))
        return false;
    if (!WIFSTOPPED(*status))
        return true;
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
        ptrace(PTRACE_LISTEN, tid, 0, 0);
        *status = W_STOPCODE(signal);
        return true;
    }
    if (event == PTRACE_EVENT_SECCOMP)
        take_call(tracer, tid, traced);
    else if (signal == CALL_STOP)
        take_call_stop(tracer, tid, traced);
    else if (event || send_to_first_thread(tracer, tid, signal))
        resume(tid, traced, 0);
    else
        resume(tid, traced, signal);
    return false;
}

static int start(struct broker *broker, pid_t command, int handle, struct service *service)
{
    /* It serves for as long as the process lives. */
    struct tracer *tracer = calloc(1, sizeof(*tracer));
    int r;

    (void)handle;
    if (!tracer)
        return -ENOMEM;
    r = worker_pool_init(&tracer->workers, broker);
    if (r == 0)
        r = or_errno(ptrace(PTRACE_SEIZE, command, 0, OPTIONS));
    if (r < 0) {
        free(tracer);
        return r;
    }
    *service = (struct service){ tracer, tracer->workers.finished, handle_wake, observe };
    return 0;
}

const struct trap_method ptrace_method = { "ptrace", SECCOMP_RET_TRACE, 0, start };
