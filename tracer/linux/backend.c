/* The table of the Linux back ends, notify and ptrace. */
#include "tracer/backend.h"
#include "tracer/linux/caller_stack.h"
#include "tracer/linux/devices.h"
#include "tracer/linux/filter.h"
#include "tracer/linux/findings.h"
#include "tracer/linux/floor.h"
#include "tracer/linux/request.h"
#include "tracer/linux/sandbox.h"

static const char *const helpers[] = { UNWIND_HELPER, UI_HELPER, NULL };

static const char *const usual_devices[] = { "/dev/null",    "/dev/zero", "/dev/full", "/dev/random",
                                             "/dev/urandom", "/dev/tty",  "/dev/ptmx", NULL };

static bool is_usual_device(const char *path)
{
    struct stat st;

    if (stat(path, &st) < 0)
        return false;
    return device_kind(&st) != DEVICE_OTHER && device_kind(&st) != DEVICE_PSEUDO_TERMINAL;
}

static bool has_floor(void)
{
    return floor_abi() > 0;
}

static pid_t thread_of(const struct caller *caller)
{
    return caller->tid;
}

static void announce_wait(struct caller *caller)
{
    caller->call->ops->blocks(caller->call);
}

/* Signals that keep coming in ordinary work must not withdraw a question and ask it anew. They wait. */
static bool has_left(struct caller *caller)
{
    return caller_interrupted(caller, true) != 0;
}

static int interruption_of(const struct caller *caller)
{
    return caller->interruption;
}

static int borrow_stderr(struct caller *caller)
{
    return caller_borrow(caller, STDERR_FILENO);
}

static void let_exec_begin(struct caller *caller)
{
    if (caller->call->ops->let_exec_begin)
        caller->call->ops->let_exec_begin(caller->call);
}

static const struct caller_operations callers = {
    .thread = thread_of,
    .process = caller_pid,
    .parent = caller_parent,
    .announce_wait = announce_wait,
    .has_left = has_left,
    .interruption = interruption_of,
    .read_stack = caller_read_stack,
    .borrow_stderr = borrow_stderr,
    .let_exec_begin = let_exec_begin,
};

const struct backend backend = {
    .system_name = "Linux",
    .system = SYSTEM_LINUX,
    .abilities = ABLE_TO_DO_ALL,
    .start = sandbox_start,
    .callers = &callers,
    .has_floor = has_floor,
    .is_inside = filter_is_installed,
    .send_request = request_send,
    .helpers = helpers,
    .is_usual_device = is_usual_device,
    .usual_devices = usual_devices,
    .trial_depth = TRIALS_BASIC,
    .add_findings = findings_add,
    .describe_findings = findings_describe,
};
