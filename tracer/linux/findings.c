#include "tracer/linux/findings.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "tracer/linux/broker.h"
#include "tracer/linux/floor.h"

static bool loses_callers(void)
{
    struct identity identity = { 0 };
    bool loses = identity_init(&identity) == 0 && identity_loses_callers(&identity);

    free(identity.groups);
    return loses;
}

/* With nothing to copy, a call that is allowed succeeds. */
static json_t *list_refused_calls(void)
{
    const struct {
        bool refused;
        const char *name;
    } rows[] = {
        { process_vm_readv(getpid(), NULL, 0, NULL, 0, 0) < 0, "process_vm_readv" },
        { process_vm_writev(getpid(), NULL, 0, NULL, 0, 0) < 0, "process_vm_writev" },
        { syscall(SYS_pidfd_open, -1, 0) < 0 && errno != EINVAL, "pidfd_open" },
        { !can_borrow_descriptors(), "pidfd_getfd" },
        { !can_use_ptrace(), "ptrace" },
        { syscall(SYS_seccomp, -1, 0, NULL) < 0 && errno != EINVAL, "seccomp" },
        { syscall(SYS_openat2, -1, "", NULL, 0) < 0 && errno != EINVAL, "openat2" },
        { !floor_abi() && errno == EPERM, "landlock_create_ruleset" },
        { syscall(SYS_unshare, 0) < 0, "unshare" },
    };
    json_t *names = json_array();

    for (size_t i = 0; i < COUNT(rows); i++)
        if (rows[i].refused)
            json_array_append_new(names, json_string(rows[i].name));
    return names;
}

static void add_notes(json_t *notes, const char *name)
{
    int landlock = floor_abi();
    bool traced = text_equal(name, "ptrace"), notified = text_equal(name, "notify"), borrows = can_borrow_descriptors();
    const struct {
        bool applies;
        const char *text;
    } rows[] = {
        { traced, "under ptrace, debuggers, strace and LeakSanitizer do not work inside, and file calls are slower" },
        { process_vm_readv(getpid(), NULL, 0, NULL, 0, 0) < 0,
          "without process_vm_readv, calls are read through /proc/PID/mem, which is a little slower" },
        { yama_scope() > 1, "with kernel.yama.ptrace_scope above 1, reading a command's calls takes CAP_SYS_PTRACE" },
        { notified && !can_use_ptrace() && !kernel_restarts_calls(),
          "without ptrace, a signal whose handler lacks SA_RESTART can fail a file call with EINTR" },
        { notified && borrows && !can_use_ptrace(),
          "without ptrace, a local message under --net loopback or none carries the supervisor's process id" },
        { !landlock,
          "without Landlock the broker alone holds the policy, and the command can read your other processes" },
        { !landlock, "without Landlock, debuggers and strace are refused inside" },
        { landlock && (!borrows || traced), "a race can put a socket at a protected name in a writable folder" },
        { !borrows, "without pidfd_getfd, a race can reach a control socket, or send a datagram past --net" },
        { borrows && *name,
          "a local server sees the right user and group of a sandboxed client, but the supervisor's process id" },
        { !landlock && !borrows, "without Landlock and pidfd_getfd, a race can put a socket wherever you can" },
        { loses_callers(),
          "without CAP_SYS_PTRACE, a process that changes its user or group can no longer write, connect "
          "or start a program; Docker grants it with --cap-add SYS_PTRACE" },
    };

    for (size_t i = 0; i < COUNT(rows); i++)
        if (rows[i].applies)
            json_array_append_new(notes, json_string(rows[i].text));
}

void findings_add(json_t *findings, const char *name)
{
    json_t *notes = json_array();
    struct utsname system;

    uname(&system);
    add_notes(notes, name);
    json_object_update_new(findings,
                           json_pack("{si so ss so so}", "landlock", floor_abi(), "kernel", json_bytes(system.release),
                                     "machine", system.machine, "refused", list_refused_calls(), "notes", notes));
}

void findings_describe(const json_t *findings, struct strv *lines)
{
    json_int_t landlock = json_integer_value(json_object_get(findings, "landlock"));
    const char *name = json_string_value(json_object_get(findings, "backend"));
    auto_strv refused = { 0 };

    strv_adopt(lines,
               format_text("kernel    Linux %s, %s", json_text(findings, "kernel"), json_text(findings, "machine")));
    strv_adopt(lines, format_text("back end  %s", text_or(name, "none")));
    if (landlock)
        strv_adopt(lines, format_text("floor     Landlock ABI %d", (int)landlock));
    else
        strv_add(lines, "floor     none: Landlock is absent or refused");
    json_to_words(json_object_get(findings, "refused"), &refused);
    for (size_t i = 0; i < refused.count; i++)
        strv_adopt(lines, format_text("refused   %s", refused.items[i]));
}
