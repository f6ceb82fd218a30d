#include "tracer/linux/confine.h"

#include <sys/prctl.h>
#include <sys/resource.h>

#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/filter.h"
#include "tracer/linux/floor.h"

/* A chain of filters can have one listener. Trying costs a filter, so without a chain the flags alone are checked. */
static const char *why_not_notify(bool stacked)
{
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    struct sock_fprog program = { 1, &allow };
    auto_close int listener =
        (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, notify_method.filter_flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                     stacked ? &program : NULL);

    if (listener >= 0 || errno == EFAULT)
        return NULL;
    if (errno == EBUSY)
        return "another program listens to these system calls";
    return errno == EINVAL ? "it needs Linux 5.19" : "an outer sandbox refuses it";
}

static int lay_floor(const struct broker *broker, bool traced)
{
    /* The kernel writes a core file without any call, and only a floor would stop it. */
    if (!broker->landlock)
        return or_errno(setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }));
    /* Under ptrace, bind() may go to an outer listener, as on WSL2. */
    return floor_lay(broker->landlock, broker->policy, !broker->borrows || traced);
}

static uint32_t action_for(const struct broker *broker, const struct trap_method *method, enum group group)
{
    uint32_t trap = method->filter_action, allow = SECCOMP_RET_ALLOW;
    bool traced = method == &ptrace_method;
    bool attaches = !traced && broker->may_trace;
    bool guards_network =
        broker->has_host_rules || broker->policy->network != NETWORK_ALL || broker_has_own_network(broker);
    const uint32_t actions[GROUPS] = {
        [GROUP_TRAPPED] = trap,
        [GROUP_READ] = broker->handlers.on_read || broker->policy->hides ? trap : allow,
        [GROUP_CUT] = broker->handlers.watches_cuts ? trap : allow,
        [GROUP_NETWORK] = guards_network ? trap : allow,
        [GROUP_HOSTS] = broker->has_host_rules ? trap : allow,
        [GROUP_IDENTITY] = broker->identity.can_change ? trap : allow,
        [GROUP_DUMPABLE] = identity_reads_anyone(&broker->identity) ? allow : SECCOMP_RET_ERRNO,
        [GROUP_HANDLER] = attaches && !broker->kernel_restarts ? trap : allow,
        [GROUP_ATTACH] = attaches || !broker->landlock ? trap : allow,
        [GROUP_TRACING] = broker->landlock ? allow : trap,
        [GROUP_UNTRACED] = traced ? trap : allow,
        [GROUP_CLONE3] = traced || broker->stays_in_cgroup ? SECCOMP_RET_ERRNO | ENOSYS : allow,
    };

    return actions[group];
}

bool confine_traps(const struct broker *broker, const struct trap_method *method, int nr, const uint64_t args[6])
{
    enum group group;

    return syscall_group_for(nr, args, &group) && action_for(broker, method, group) == method->filter_action;
}

static int install(const struct broker *broker, const struct trap_method *method)
{
    unsigned long flags = method->filter_flags;
    uint32_t actions[GROUPS];

    for (enum group group = 0; group < GROUPS; group++)
        actions[group] = action_for(broker, method, group);
    if (method == &notify_method && broker->kernel_restarts)
        flags |= FILTER_FLAG_RESTART_BEFORE_RECV;
    return filter_install(actions, flags);
}

struct confinement confine_process(const struct broker *broker, const struct trap_method *method)
{
    bool stacked = prctl(PR_GET_SECCOMP, 0, 0, 0, 0) > 0;
    const char *no_notify = NULL;
    int filters = 1;
    int r = identity_confine_command(&broker->identity);

    if (r < 0)
        return (struct confinement){ NULL, r, "cannot drop capabilities" };
    /* A stile that gained capabilities at its exec, as one that root's supervisor starts does, begins unreadable. */
    if (!identity_reads_anyone(&broker->identity))
        prctl(PR_SET_DUMPABLE, 1, 0, 0, 0);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return (struct confinement){ NULL, last_error(), "cannot set no_new_privs" };
    if (!method) {
        no_notify = why_not_notify(stacked);
        method = no_notify ? &ptrace_method : &notify_method;
        filters += stacked && !no_notify;
    }
    r = lay_floor(broker, method == &ptrace_method);
    if (r < 0)
        return (struct confinement){ NULL, r, "cannot apply Landlock" };
    r = install(broker, method);
    if (r == -EBUSY)
        return (struct confinement){
            NULL, r, "another program listens to these system calls; --backend auto takes ptrace then"
        };
    if (r == -EINVAL && method == &notify_method)
        return (struct confinement){ NULL, r,
                                     "the notify back end needs Linux 5.19; --backend auto takes ptrace then" };
    if (r == -ENOSYS || r == -EINVAL || r == -EPERM)
        return (struct confinement){
            NULL, r, "both back ends need a seccomp filter, which this kernel lacks or an outer sandbox refuses"
        };
    return (struct confinement){ method, r, "cannot install the seccomp filter", stacked, no_notify, filters };
}

/* Its arguments are such that the kernel would only refuse it. */
static bool is_outranked(const struct syscall_row *row)
{
    long args[6] = { -1, -1, -1, -1, -1, PROBE_MARK };

    /* The mark meets the conditions on its own argument. */
    for (size_t i = 0; i < COUNT(row->when); i++)
        if (row->when[i].arg && row->when[i].arg != ARG(5))
            args[row->when[i].arg - 1] = row->when[i].any | row->when[i].value;
    if (syscall(row->nr, args[0], args[1], args[2], args[3], args[4], args[5]) >= 0)
        return true;
    /* The last two are how containers refuse a call outright. */
    return errno != PROBE_ERRNO && errno != ENOSYS && errno != EPERM;
}

const char *find_outranked_call(const struct broker *broker)
{
    const struct syscall_row *row;

    for (size_t i = 0; (row = syscall_row_at(i)); i++) {
        bool guards_nothing =
            row->kind == CALL_LOCK || row->kind == CALL_CHROOT || row->kind == CALL_REQUEST || row->kind == CALL_KILL;
        bool guards_network = (row->group == GROUP_NETWORK || row->group == GROUP_HOSTS) &&
                              action_for(broker, &ptrace_method, row->group) != SECCOMP_RET_ALLOW;
        bool floor_suffices = row->kind == CALL_BIND && broker->landlock;

        if ((row->group == GROUP_TRAPPED || guards_network) && !guards_nothing && !floor_suffices && is_outranked(row))
            return row->name;
    }
    return NULL;
}
