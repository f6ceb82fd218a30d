#include "supervisor/isolate/namespaces.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/text.h"
#include "supervisor/isolate/environment.h"
#include "supervisor/isolate/mount_tree.h"
#include "supervisor/run/run.h"
#include "base/os/tree.h"
#include "base/os/linux/proc.h"

/* Why a user namespace, or a mount in one, may be refused. */
static const struct {
    const char *file, *value, *remedy;
} restrictions[] = {
    { "/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n",
      "AppArmor restricts user namespaces here; load stile's profile, as docs/modes.md shows" },
    { "/proc/sys/kernel/unprivileged_userns_clone", "0\n", "set the sysctl kernel.unprivileged_userns_clone to 1" },
    { "/proc/sys/user/max_user_namespaces", "0\n", "raise the sysctl user.max_user_namespaces" },
};

static int refused(struct error *error, int code, const char *what)
{
    const char *remedy = "in a container, its seccomp and AppArmor profiles must allow unshare and mount; or use "
                         "--mode local, which needs neither";

    for (size_t i = 0; i < COUNT(restrictions); i++) {
        auto_buf text = { 0 };

        if (read_file_at(AT_FDCWD, restrictions[i].file, 16, &text) == 0 &&
            equal(buf_text(&text), restrictions[i].value))
            remedy = restrictions[i].remedy;
    }
    return fail(error, code, "cannot %s: %s; %s", what, strerror(-code), remedy);
}

static int write_own(const char *name, const char *text)
{
    auto_close int fd = process_open(getpid(), name, O_WRONLY);

    return fd < 0 ? fd : write_all(fd, text, strlen(text));
}

/* Abstract sockets belong to the network namespace, and --net alone leaves them open. */
static int namespaces_for(const struct setup *setup)
{
    if (setup->settings.mode != MODE_CONTAINER)
        return CLONE_NEWNS;
    return CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | (setup->policy.network == NETWORK_NONE ? CLONE_NEWNET : 0);
}

/* Root does without a user namespace where it can, so that files keep their owners. Returns whether there is one. */
static int enter_namespaces(const struct setup *setup, struct error *error)
{
    int flags = namespaces_for(setup), r;
    char users[64], groups[64];

    if (geteuid() == 0 && unshare(flags) == 0)
        return false;
    snprintf(users, sizeof(users), "%u %u 1", geteuid(), geteuid());
    snprintf(groups, sizeof(groups), "%u %u 1", getegid(), getegid());
    r = or_errno(unshare(CLONE_NEWUSER | flags));
    if (r == 0)
        r = write_own("setgroups", "deny");
    if (r == 0)
        r = write_own("uid_map", users);
    if (r == 0)
        r = write_own("gid_map", groups);
    return r < 0 ? refused(error, r, "make a user namespace") : true;
}

/* The broker would otherwise lend an ordinary user's command the rights that the namespace came with. */
static int drop_capabilities(void)
{
    struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
    struct __user_cap_data_struct none[2] = { 0 };

    return or_errno(syscall(SYS_capset, &header, none));
}

static int move_in(struct run *run, bool owns_one_id, struct error *error)
{
    CLEANUP(view_close) struct view view = { run->setup, &run->session, owns_one_id, error, -1, -1 };
    bool contained = run->setup->settings.mode == MODE_CONTAINER;
    mode_t mask = umask(022);
    int r = view_open(&view);

    if (r < 0)
        return *error->text ? r : refused(error, r, "mount in a namespace");
    r = contained ? reduce_environment(run->setup->world.home, &run->setup->settings.keep_env) : 0;
    if (r == 0)
        r = contained ? build_container(&view) : build_quarantine(&view);
    if (r == 0)
        r = view_enter(&view);
    if (r == 0 && geteuid() != 0)
        r = drop_capabilities();
    umask(mask);
    return r;
}

static void settle_in(struct run *run, bool owns_one_id)
{
    struct error error = { "" };
    int r = move_in(run, owns_one_id, &error);

    if (r < 0 && !*error.text)
        error_set_cause(&error, r, "cannot enter the session");
    if (r < 0)
        run->board->failure = error;
}

/* The kernel signals a pipe's owner across namespaces. Both ends go to the supervisor. */
static int make_bell(int bell[2])
{
    if (pipe2(bell, O_CLOEXEC | O_NONBLOCK) < 0 || fcntl(bell[0], F_SETOWN, getpid()) < 0 ||
        fcntl(bell[0], F_SETSIG, SIGCONT) < 0)
        return -1;
    return 0;
}

void ring_front(const struct run *run)
{
    char byte = 0;

    /* Armed only for the moment, as closing the pipe would ring too. */
    fcntl(run->bell[0], F_SETFL, O_ASYNC | O_NONBLOCK);
    if (write(run->bell[1], &byte, 1) == 1 && read(run->bell[0], &byte, 1) == 1)
        fcntl(run->bell[0], F_SETFL, O_NONBLOCK);
}

/* Only a child enters a new PID namespace. Its parent leaves, and so hands it to the front. */
static pid_t fork_first_process(struct run *run)
{
    pid_t middle = make_bell(run->bell) < 0 ? -1 : fork(), child;
    int r;

    if (middle != 0) {
        close_fd(&run->bell[0]);
        close_fd(&run->bell[1]);
        if (middle < 0 || waitpid(middle, NULL, 0) < 0)
            return -1;
        return run->board->first_process ? run->board->first_process : -1;
    }
    run->asker.front_stat = process_open(run->asker.front, "stat", O_RDONLY);
    r = enter_namespaces(run->setup, &run->board->failure);
    child = r < 0 ? -1 : fork();
    if (child == 0) {
        settle_in(run, r);
        return 0;
    }
    if (r >= 0 && child < 0)
        error_set_cause(&run->board->failure, last_error(), "cannot fork");
    run->board->first_process = child;
    _exit(0);
}

pid_t fork_supervisor(struct run *run)
{
    int mode = run->setup->settings.mode, r;
    pid_t child = mode == MODE_CONTAINER ? fork_first_process(run) : fork();

    if (child != 0 || mode != MODE_QUARANTINE)
        return child;
    r = enter_namespaces(run->setup, &run->board->failure);
    if (r >= 0)
        settle_in(run, r);
    return 0;
}

/* A process has a number in each PID namespace from the front's inwards. */
static pid_t number_in_container(pid_t pid)
{
    auto_buf status = { 0 };
    char *field = process_read(pid, "status", &status) == 0 ? strstr(buf_text(&status), "\nNSpid:") : NULL;

    if (!field || strtol(field + strlen("\nNSpid:"), &field, 10) != pid)
        return 0;
    return (pid_t)strtol(field, NULL, 10);
}

pid_t command_on_host(const struct run *run)
{
    struct pids tree = { 0 };
    pid_t found = 0;

    if (!run->board->first_process)
        return run->board->command;
    tree_list_descendants(&tree);
    for (size_t i = 0; !found && i < tree.count; i++)
        if (number_in_container(tree.items[i]) == run->board->command)
            found = tree.items[i];
    free(tree.items);
    return found;
}
