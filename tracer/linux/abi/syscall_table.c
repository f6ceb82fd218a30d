#include "tracer/linux/abi/syscall_table.h"

#include <linux/btrfs.h>
#include <linux/falloc.h>
#include <linux/fs.h>
#include <linux/fsverity.h>
#include <linux/msdos_fs.h>
#include <linux/sched.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>

#include "base/cleanup.h"
#include "tracer/linux/abi/kernel.h"

#define CALL(name) SYS_##name, #name
#define NEW_CALL(name) NR_##name, #name
#define AT .fd = ARG(0), .path = ARG(1)
#define IOCTL(arguments, kind) SYS_ioctl, "ioctl:" #arguments, kind, .when = { { ARG(1), arguments } }
#define PRCTL(option, kind) SYS_prctl, "prctl:" #option, kind, .when = { { ARG(0), option } }
#define SOCKET_OPTION(level, option) .when = { { ARG(1), level }, { ARG(2), option } }, .group = GROUP_HOSTS
#define ROUTE_OPTION(level, option) SYS_setsockopt, "setsockopt:" #option, SOCKET_OPTION(level, option), .why = ROUTES
#define DEVICE_OPTION(level, option) SYS_setsockopt, "setsockopt:" #option, SOCKET_OPTION(level, option), .why = DEVICES
#define ANSWER(code) .group = GROUP_ANSWERED, .error = (code)

#define FALLOCATE_DISCARDING (FALLOC_FL_PUNCH_HOLE | FALLOC_FL_COLLAPSE_RANGE | FALLOC_FL_ZERO_RANGE)

#define MOUNTS "mounts would change what paths mean"
#define UNCHECKED "it changes files in a way that cannot be checked"
#define TRACING "without Landlock, it could take over a process outside the sandbox"
#define ROUTES "a route of its own would lead through hosts that the rules do not see"
#define DEVICES "under host rules, a device of its own would take what is for loopback off the machine"
#define TYPING "it types into the terminal"

#define LIST(values) .list = (values), .list_length = COUNT(values)

/* Every other request needs a tracee. */
static const uint32_t attaching_requests[] = { PTRACE_TRACEME, PTRACE_ATTACH, PTRACE_SEIZE };

/* Those that are sent to end or stop a process. Programs wake each other with SIGURG and SIGCONT, at a high rate. */
static const uint32_t ending_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGKILL, SIGUSR1, SIGSEGV,
                                           SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGSTOP, SIGTSTP };

static const struct syscall_row rows[] = {
    { CALL(openat), CALL_OPEN, AT, .flags = ARG(2), .value = ARG(3), .when = { { ARG(2), .any = O_CHANGING } },
      .unless = O_PATH },
    { CALL(openat2), CALL_OPEN_HOW, AT, .value = ARG(2) },
    { CALL(mkdirat), CALL_MKDIR, AT, .value = ARG(2) },
    { CALL(mknodat), CALL_MKNOD, AT, .value = ARG(2) },
    { CALL(symlinkat), CALL_SYMLINK, .value = ARG(0), .fd = ARG(1), .path = ARG(2) },
    { CALL(linkat), CALL_LINK, AT, .fd2 = ARG(2), .path2 = ARG(3), .flags = ARG(4) },
    { CALL(unlinkat), CALL_UNLINK, AT, .flags = ARG(2) },
    { CALL(renameat), CALL_RENAME, AT, .fd2 = ARG(2), .path2 = ARG(3) },
    { CALL(renameat2), CALL_RENAME, AT, .fd2 = ARG(2), .path2 = ARG(3), .flags = ARG(4) },
    { CALL(bind), CALL_BIND, .value = ARG(0) },

    { CALL(connect), CALL_CONNECT },
    { CALL(socket), CALL_SOCKET, .group = GROUP_NETWORK },
    { CALL(sendto), CALL_SEND_TO, .when = { { ARG(5), .any = 0xFF } }, .group = GROUP_NETWORK, .send_flags = ARG(3) },
    { CALL(sendmsg), CALL_SEND_MESSAGE, .group = GROUP_NETWORK, .send_flags = ARG(2) },
    { CALL(sendmmsg), CALL_SEND_MESSAGES, .group = GROUP_NETWORK, .send_flags = ARG(3) },
    { CALL(listen), CALL_LISTEN, .group = GROUP_HOSTS },
    /* These tell a peer's address. A download asks for none, and messages between processes have flags. */
    { CALL(recvfrom), CALL_RECEIVE_FROM, .when = { { ARG(5), .any = NOT_NULL } }, .group = GROUP_HOSTS },
    { CALL(recvmsg), CALL_RECEIVE_MESSAGE, .when = { { ARG(2), 0 } }, .group = GROUP_HOSTS },
    { CALL(getpeername), CALL_PEER_NAME, .group = GROUP_HOSTS },
    { ROUTE_OPTION(IPPROTO_IP, IP_OPTIONS) },
    { ROUTE_OPTION(IPPROTO_IPV6, IPV6_RTHDR) },
    { ROUTE_OPTION(IPPROTO_IPV6, IPV6_2292PKTOPTIONS) },
    { ROUTE_OPTION(IPPROTO_IPV6, FLOW_LABEL_MANAGER) },
    { DEVICE_OPTION(SOL_SOCKET, SO_BINDTODEVICE) },
    { DEVICE_OPTION(SOL_SOCKET, SO_BINDTOIFINDEX) },
    { DEVICE_OPTION(IPPROTO_IP, IP_UNICAST_IF) },
    { DEVICE_OPTION(IPPROTO_IPV6, IPV6_UNICAST_IF) },
    { DEVICE_OPTION(IPPROTO_IPV6, IPV6_PKTINFO) },

    { CALL(truncate), CALL_TRUNCATE, .path = ARG(0), .value = ARG(1) },
    { CALL(fchmod), CALL_CHMOD, .fd = ARG(0), .value = ARG(1) },
    { CALL(fchmodat), CALL_CHMOD, AT, .value = ARG(2) },
    { NEW_CALL(fchmodat2), CALL_CHMOD, AT, .value = ARG(2), .flags = ARG(3) },
    { CALL(fchown), CALL_CHOWN, .fd = ARG(0), .value = ARG(1) },
    { CALL(fchownat), CALL_CHOWN, AT, .value = ARG(2), .flags = ARG(4) },
    { CALL(utimensat), CALL_UTIMENS, AT, .value = ARG(2), .flags = ARG(3) },
    { CALL(setxattr), CALL_SETXATTR, .path = ARG(0), .value = ARG(1) },
    { CALL(lsetxattr), CALL_SETXATTR, .path = ARG(0), .value = ARG(1), .implied = AT_SYMLINK_NOFOLLOW },
    { CALL(fsetxattr), CALL_SETXATTR, .fd = ARG(0), .value = ARG(1) },
    { NEW_CALL(setxattrat), CALL_SETXATTR_AT, AT, .flags = ARG(2), .value = ARG(3) },
    { CALL(removexattr), CALL_REMOVEXATTR, .path = ARG(0), .value = ARG(1) },
    { CALL(lremovexattr), CALL_REMOVEXATTR, .path = ARG(0), .value = ARG(1), .implied = AT_SYMLINK_NOFOLLOW },
    { CALL(fremovexattr), CALL_REMOVEXATTR, .fd = ARG(0), .value = ARG(1) },
    { NEW_CALL(removexattrat), CALL_REMOVEXATTR, AT, .flags = ARG(2), .value = ARG(3) },
    { NEW_CALL(file_setattr), CALL_FILE_SETATTR, AT, .value = ARG(2), .flags = ARG(4) },
    { IOCTL(FS_IOC_SETFLAGS, CALL_SET_FLAGS), .fd = ARG(0), .value = ARG(1), .count = sizeof(int) },
    { IOCTL(FS_IOC_FSSETXATTR, CALL_SET_FLAGS), .fd = ARG(0), .value = ARG(1), .count = sizeof(struct fsxattr) },
    { IOCTL(FS_IOC_SETVERSION, CALL_SET_FLAGS), .fd = ARG(0), .value = ARG(1), .count = sizeof(int) },
    { IOCTL(EXT4_SETVERSION, CALL_SET_FLAGS), .fd = ARG(0), .value = ARG(1), .count = sizeof(int) },
    { IOCTL(FAT_IOCTL_SET_ATTRIBUTES, CALL_SET_FLAGS), .fd = ARG(0), .value = ARG(1), .count = sizeof(int) },
    { SYS_fcntl, "fcntl:F_SET_RW_HINT", CALL_SET_FLAGS, .when = { { ARG(1), F_SET_RW_HINT } }, .fd = ARG(0),
      .value = ARG(1), .count = sizeof(uint64_t) },

    /* The value is the offset from which on the contents are lost. */
    { CALL(ftruncate), CALL_CUT, .fd = ARG(0), .value = ARG(1), .group = GROUP_CUT },
    { CALL(fallocate), CALL_CUT, .fd = ARG(0), .value = ARG(2), .when = { { ARG(1), .any = FALLOCATE_DISCARDING } },
      .group = GROUP_CUT },

    /* A message queue is no file, but the floor takes it for one. */
    { CALL(mq_open), CALL_OPEN_QUEUE, .path = ARG(0), .flags = ARG(1), .value = ARG(2),
      .when = { { ARG(1), .any = O_ACCMODE } } },

    /* A lock lasts until its file's last descriptor is closed, and the supervisor's may still be open. */
    { CALL(flock), CALL_LOCK, .when = { { ARG(1), .any = LOCK_NB } } },
    { SYS_fcntl, "fcntl:F_OFD_SETLK", CALL_LOCK, .when = { { ARG(1), F_OFD_SETLK } } },

    { CALL(faccessat), CALL_ACCESS, AT, .value = ARG(2), .when = { { ARG(2), .any = W_OK } } },
    { CALL(faccessat2), CALL_ACCESS, AT, .value = ARG(2), .flags = ARG(3), .when = { { ARG(2), .any = W_OK } } },
    { CALL(execve), CALL_EXEC, .path = ARG(0), .value = ARG(1) },
    { CALL(execveat), CALL_EXEC, AT, .value = ARG(2), .flags = ARG(4) },

    { CALL(setuid), CALL_SET_UID, .count = 1, .group = GROUP_IDENTITY },
    { CALL(setreuid), CALL_SET_UID, .count = 2, .group = GROUP_IDENTITY },
    { CALL(setresuid), CALL_SET_UID, .count = 3, .group = GROUP_IDENTITY },
    { CALL(setfsuid), CALL_SET_UID, .count = 1, .group = GROUP_IDENTITY },
    { CALL(setgid), CALL_SET_GID, .count = 1, .group = GROUP_IDENTITY },
    { CALL(setregid), CALL_SET_GID, .count = 2, .group = GROUP_IDENTITY },
    { CALL(setresgid), CALL_SET_GID, .count = 3, .group = GROUP_IDENTITY },
    { CALL(setfsgid), CALL_SET_GID, .count = 1, .group = GROUP_IDENTITY },
    { CALL(setgroups), CALL_SET_RIGHTS, .group = GROUP_IDENTITY },
    { CALL(capset), CALL_SET_RIGHTS, .group = GROUP_IDENTITY },
    { CALL(setns), CALL_SET_RIGHTS, .group = GROUP_IDENTITY },
    { SYS_unshare, "unshare:CLONE_NEWUSER", CALL_SET_RIGHTS, .when = { { ARG(0), .any = CLONE_NEWUSER } },
      .group = GROUP_IDENTITY },
    { PRCTL(PR_CAP_AMBIENT, CALL_SET_RIGHTS), .group = GROUP_IDENTITY },
    { CALL(chroot), CALL_CHROOT },

    /* Its conditions are in make_filter.c. */
    { CALL(rt_sigaction), CALL_SET_HANDLER, .group = GROUP_HANDLER },

    { CALL(kill), CALL_KILL, .when = { { ARG(1), LIST(ending_signals) } } },
    { CALL(rt_sigqueueinfo), CALL_KILL, .when = { { ARG(1), LIST(ending_signals) } } },
    { CALL(pidfd_send_signal), CALL_KILL, .fd = ARG(0), .when = { { ARG(1), LIST(ending_signals) } } },

    { SYS_prctl, "prctl:PR_SET_DUMPABLE", .when = { { ARG(0), PR_SET_DUMPABLE }, { ARG(1), 0 } },
      .group = GROUP_DUMPABLE },
    { PRCTL(PROBE_PRCTL, CALL_REFUSE), ANSWER(PROBE_ERRNO) },
    { PRCTL(REQUEST_PRCTL, CALL_REQUEST), .value = ARG(1) },
    /* A listener of its own would let the command answer its own calls. */
    { SYS_seccomp, "seccomp:NEW_LISTENER",
      .when = { { ARG(1), .any = SECCOMP_FILTER_FLAG_NEW_LISTENER }, { ARG(0), SECCOMP_SET_MODE_FILTER } },
      ANSWER(EBUSY) },
    /* What a ring does passes no filter. */
    { CALL(io_uring_setup), ANSWER(ENOSYS) },
    { CALL(io_uring_enter), ANSWER(ENOSYS) },
    { CALL(io_uring_register), ANSWER(ENOSYS) },
    /* The broker would not be bound by an inner ruleset, so a program must not believe that it has one. */
    { CALL(landlock_create_ruleset), ANSWER(ENOSYS) },
    { CALL(landlock_restrict_self), ANSWER(ENOSYS) },

    { CALL(ptrace), CALL_ATTACH, .when = { { ARG(0), LIST(attaching_requests) } }, .group = GROUP_ATTACH,
      .why = TRACING },
    { CALL(process_vm_writev), .group = GROUP_TRACING, .why = TRACING },
    { CALL(pidfd_getfd), .group = GROUP_TRACING, .why = TRACING },
    { SYS_clone, "clone:CLONE_UNTRACED", .when = { { ARG(0), .any = CLONE_UNTRACED } }, .group = GROUP_UNTRACED,
      .why = "under the ptrace back end, stile must trace every process" },
    { CALL(clone3), .group = GROUP_CLONE3 },

    { CALL(mount), .why = MOUNTS },
    { CALL(umount2), .why = MOUNTS },
    { CALL(pivot_root), .why = MOUNTS },
    { CALL(move_mount), .why = MOUNTS },
    { CALL(open_tree), .why = MOUNTS },
    { NEW_CALL(open_tree_attr), .why = MOUNTS },
    { CALL(fsopen), .why = MOUNTS },
    { CALL(fspick), .why = MOUNTS },
    { CALL(fsconfig), .why = MOUNTS },
    { CALL(fsmount), .why = MOUNTS },
    { CALL(mount_setattr), .why = MOUNTS },
    { CALL(open_by_handle_at), .why = "a handle names a file without a path" },
    { CALL(acct), .why = UNCHECKED },
    { CALL(swapon), .why = UNCHECKED },
    { IOCTL(TIOCSTI, CALL_REFUSE), .why = TYPING },
    { IOCTL(TIOCLINUX, CALL_REFUSE), .why = TYPING },
    { IOCTL(FS_IOC_ENABLE_VERITY, CALL_REFUSE), .why = UNCHECKED },
    { IOCTL(FS_IOC_SET_ENCRYPTION_POLICY, CALL_REFUSE), .why = UNCHECKED },
    { IOCTL(EXT4_MIGRATE, CALL_REFUSE), .why = UNCHECKED },
    { IOCTL(BTRFS_IOC_SUBVOL_CREATE, CALL_REFUSE), .why = UNCHECKED },
    { IOCTL(BTRFS_IOC_SUBVOL_CREATE_V2, CALL_REFUSE), .why = UNCHECKED },
    { IOCTL(BTRFS_IOC_SUBVOL_SETFLAGS, CALL_REFUSE), .why = UNCHECKED },
    { IOCTL(BTRFS_IOC_SET_RECEIVED_SUBVOL, CALL_REFUSE), .why = UNCHECKED },
    { IOCTL(BTRFS_SET_RECEIVED_SUBVOL_32, CALL_REFUSE), .why = UNCHECKED },
    { IOCTL(BTRFS_IOC_SNAP_CREATE, CALL_REFUSE), .why = UNCHECKED },
    { IOCTL(BTRFS_IOC_SNAP_CREATE_V2, CALL_REFUSE), .why = UNCHECKED },
    { IOCTL(BTRFS_IOC_SNAP_DESTROY, CALL_REFUSE), .why = UNCHECKED },
    { IOCTL(BTRFS_IOC_SNAP_DESTROY_V2, CALL_REFUSE), .why = UNCHECKED },
};

const struct syscall_row *syscall_row_at(size_t index)
{
    if (index < COUNT(rows))
        return &rows[index];
    index -= COUNT(rows);
    if (index >= architecture.count)
        return NULL;
    return &architecture.rows[index];
}

/* Equal values tell rows apart. The other conditions only spare the supervisor some calls. */
static bool selects(const struct condition *when, const uint64_t args[6])
{
    if (!when->arg || when->any || when->list)
        return true;
    return (uint32_t)args[when->arg - 1] == when->value;
}

/* For a row that has been selected. */
static bool holds(const struct condition *when, const uint64_t args[6])
{
    if (!when->any && !when->list)
        return true;
    for (size_t i = 0; i < when->list_length; i++)
        if ((uint32_t)args[when->arg - 1] == when->list[i])
            return true;
    if (when->any == NOT_NULL)
        return args[when->arg - 1];
    return args[when->arg - 1] & when->any;
}

const struct syscall_row *syscall_row_for(int nr, const uint64_t args[6])
{
    const struct syscall_row *row;

    for (size_t i = 0; (row = syscall_row_at(i)); i++)
        if (row->nr == nr && selects(&row->when[0], args) && selects(&row->when[1], args))
            return row;
    return NULL;
}

static enum group group_of(const struct syscall_row *row, const uint64_t args[6])
{
    if (row->send_flags && (args[row->send_flags - 1] & MSG_FASTOPEN))
        return GROUP_TRAPPED;
    return row->group;
}

bool syscall_group_for(int nr, const uint64_t args[6], enum group *ret)
{
    const struct syscall_row *row = syscall_row_for(nr, args);

    if (!row || (row->unless && (args[row->when[0].arg - 1] & row->unless)))
        return false;
    if (holds(&row->when[0], args) && holds(&row->when[1], args))
        *ret = group_of(row, args);
    else if (row->kind == CALL_OPEN || (row->kind == CALL_ACCESS && (args[row->value - 1] & R_OK)))
        *ret = GROUP_READ;
    else
        return false;
    return true;
}
