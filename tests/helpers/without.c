/*
 * Runs a program as on a machine that lacks something: without FEATURE PROGRAM [ARG...]
 *
 * For `listener` and `supervision` another program holds the one seccomp listener: for bind() as on WSL2, or for a call
 * that stile must see. `landlock1` has the kernel claim that ABI, which takes the listener too.
 */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { USAGE = 2 };

#define ABSENT (SECCOMP_RET_ERRNO | ENOSYS)
#define REFUSED (SECCOMP_RET_ERRNO | EPERM)

static const struct feature {
    const char *name;
    unsigned call, action;
    int abi;
} features[] = {
    { "seccomp", SYS_seccomp, ABSENT },
    { "landlock", SYS_landlock_create_ruleset, ABSENT },
    { "ptrace", SYS_ptrace, REFUSED },
    { "namespaces", SYS_unshare, REFUSED },
    { "pidfd_getfd", SYS_pidfd_getfd, REFUSED },
    { "kcmp", SYS_kcmp, REFUSED },
    { "eventfd", SYS_eventfd2, REFUSED },
    { "sendto", SYS_sendto, REFUSED },
    { "process_vm_readv", SYS_process_vm_readv, REFUSED },
    { "process_vm_writev", SYS_process_vm_writev, REFUSED },
    { "listener", SYS_bind, SECCOMP_RET_USER_NOTIF },
    { "supervision", SYS_fchmodat, SECCOMP_RET_USER_NOTIF },
    { "landlock1", SYS_landlock_create_ruleset, SECCOMP_RET_USER_NOTIF, 1 },
};

/* Until the last process under the filter has gone. */
static void answer_calls(int listener, int abi)
{
    for (struct pollfd state = { listener, POLLIN }; poll(&state, 1, -1) > 0 && !(state.revents & POLLHUP);) {
        struct seccomp_notif call = { 0 };
        struct seccomp_notif_resp reply = { .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };

        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
            continue;
        if (abi && !call.data.args[0])
            reply = (struct seccomp_notif_resp){ .val = abi };
        reply.id = call.id;
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
    }
}

/* The listener's holder is forked before the filter exists, twice so that it is no child of the program's. */
static int start_holder(int abi)
{
    int pair[2], number;
    pid_t parent = getpid();

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        err(USAGE, "socketpair");
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    if (fork() == 0) {
        if (fork() == 0 && setsid() > 0 && read(pair[1], &number, sizeof(number)) > 0) {
            int listener = (int)syscall(SYS_pidfd_getfd, syscall(SYS_pidfd_open, parent, 0), number, 0);

            syscall(SYS_close_range, 0, listener - 1, 0);
            answer_calls(listener, abi);
        }
        _exit(0);
    }
    close(pair[1]);
    syscall(SYS_wait4, -1, NULL, 0, NULL);
    return pair[0];
}

static void remove_feature(const struct feature *feature)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, feature->call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, feature->action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = { sizeof code / sizeof *code, code };
    int holder = feature->action == SECCOMP_RET_USER_NOTIF ? start_holder(feature->abi) : -1, listener;

    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    listener =
        (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, holder < 0 ? 0 : SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
    if (listener < 0)
        err(USAGE, "cannot load a filter");
    /* The holder hangs up once it has the listener. */
    if (holder >= 0 && (write(holder, &listener, sizeof(listener)) < 0 || read(holder, &listener, 1) < 0))
        err(USAGE, "cannot hand over the listener");
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 2 && i < sizeof features / sizeof *features; i++) {
        if (strcmp(argv[1], features[i].name) == 0) {
            remove_feature(&features[i]);
            execvp(argv[2], argv + 2);
            err(USAGE, "%s", argv[2]);
        }
    }
    errx(USAGE, "usage: without FEATURE PROGRAM [ARG...]");
}
