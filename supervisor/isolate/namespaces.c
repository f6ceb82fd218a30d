#include "supervisor/isolate/namespaces.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/os/linux/proc.h"
#include "base/os/tree.h"
#include "base/text.h"
#include "policy/net/host_rules.h"
#include "supervisor/isolate/environment.h"
#include "supervisor/isolate/mount_tree.h"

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
            text_equal(buf_text(&text), restrictions[i].value))
            remedy = restrictions[i].remedy;
    }
    return fail(error, code, "cannot %s: %s; %s", what, strerror(-code), remedy);
}

static int write_own(const char *name, const char *text)
{
    auto_close int fd = process_open(getpid(), name, O_WRONLY);

    if (fd < 0)
        return fd;
    return write_all(fd, text, strlen(text));
}

static int namespaces_for(const struct setup *setup)
{
    if (setup->settings.mode != MODE_CONTAINER)
        return CLONE_NEWNS;
    if (setup->policy.network != NETWORK_NONE || policy_has_host_rules(&setup->policy))
        return CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC;
    /* Abstract sockets belong to the network namespace, and --net alone leaves them open. */
    return CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWNET;
}

/* As under `unshare -r`, where the system's files belong to nobody that this root knows. */
static bool is_ordinary_user_mapped_to_root(void)
{
    auto_buf map = { 0 };
    char *rest;
    unsigned long outer, count;

    if (process_read(getpid(), "uid_map", &map) < 0 || strtoul(buf_text(&map), &rest, 10) != 0)
        return false;
    outer = strtoul(rest, &rest, 10);
    count = strtoul(rest, &rest, 10);
    return outer != 0 && count == 1;
}

/* Root does without a user namespace where it can, so that files keep their owners. Returns `owns_one_id`. */
static int enter_namespaces(const struct setup *setup, struct error *error)
{
    int flags = namespaces_for(setup), r;
    char users[64], groups[64];

    if (geteuid() == 0 && unshare(flags) == 0)
        return is_ordinary_user_mapped_to_root();
    snprintf(users, sizeof(users), "%u %u 1", geteuid(), geteuid());
    snprintf(groups, sizeof(groups), "%u %u 1", getegid(), getegid());
    r = or_errno(unshare(CLONE_NEWUSER | flags));
    if (r == 0)
        r = write_own("setgroups", "deny");
    if (r == 0)
        r = write_own("uid_map", users);
    if (r == 0)
        r = write_own("gid_map", groups);
    if (r >= 0)
        return true;
    return refused(error, r, "make a user namespace");
}

/* The broker would otherwise lend an ordinary user's command the rights that the namespace came with. */
static int drop_capabilities(void)
{
    struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
    struct __user_cap_data_struct none[2] = { 0 };

    return or_errno(syscall(SYS_capset, &header, none));
}

static int build_and_enter_tree(const struct run *run, bool owns_one_id, struct error *error)
{
    CLEANUP(mount_tree_close)
    struct mount_tree tree = { .setup = run->setup,
                               .policy = run->policy,
                               .session = run->session,
                               .owns_one_id = owns_one_id,
                               .error = error,
                               .store = -1,
                               .root = -1 };
    bool contained = run->setup->settings.mode == MODE_CONTAINER;
    mode_t mask = umask(022);
    int r = mount_tree_open(&tree);

    if (r < 0 && *error->text)
        return r;
    if (r < 0)
        return refused(error, r, "mount in a namespace");
    if (contained)
        r = reduce_environment(run->setup->world.home, &run->setup->settings.keep_env);
    else
        r = 0;
    if (r == 0) {
        if (contained)
            r = build_container(&tree);
        else
            r = build_quarantine(&tree);
    }
    if (r == 0)
        r = mount_tree_enter(&tree);
    if (r == 0 && geteuid() != 0)
        r = drop_capabilities();
    umask(mask);
    return r;
}

static void enter_session(const struct run *run, bool owns_one_id)
{
    struct error error = { "" };
    int r = build_and_enter_tree(run, owns_one_id, &error);

    if (r < 0 && !*error.text)
        error_set_cause(&error, r, "cannot enter the session");
    if (r < 0)
        run->shared->attempt.launch.failure = error;
}

/* The kernel signals a pipe's owner across namespaces. Both ends go to the supervisor. */
static bool open_front_pipe(struct front_pipe *pipe)
{
    return pipe2(pipe->ends, O_CLOEXEC | O_NONBLOCK) == 0 && fcntl(pipe->ends[0], F_SETOWN, getpid()) == 0 &&
           fcntl(pipe->ends[0], F_SETSIG, SIGCONT) == 0;
}

void continue_front_by_pipe(const struct front_pipe *pipe)
{
    char byte = 0;

    /* Armed only for the moment, as closing the pipe would signal too. */
    fcntl(pipe->ends[0], F_SETFL, O_ASYNC | O_NONBLOCK);
    if (write(pipe->ends[1], &byte, 1) == 1 && read(pipe->ends[0], &byte, 1) == 1)
        fcntl(pipe->ends[0], F_SETFL, O_NONBLOCK);
}

/* In a PID namespace, a job of the command's own is the only foreground that has a number. */
static bool container_is_in_foreground(const struct asker *asker)
{
    struct process_stat front, first;
    auto_pids tree = { 0 };

    if (process_stat_from(asker->front_stat, &front) < 0)
        return false;
    if (!front.terminal || front.foreground == front.group)
        return true;
    tree_list_descendants(getpid(), &tree);
    return tree.count && process_stat(tree.items[0], &first) == 0 && first.foreground > 0;
}

/* Only a child enters a new PID namespace. Its parent leaves, and so hands it to the front. Returns in that child. */
static void fork_into_container(const struct run *run)
{
    struct attempt_shared *shared = &run->shared->attempt;
    int owns_one_id;
    pid_t child;

    run->asker->front_stat = process_open(run->asker->front, "stat", O_RDONLY);
    run->asker->is_in_foreground = container_is_in_foreground;
    owns_one_id = enter_namespaces(run->setup, &shared->launch.failure);
    if (owns_one_id < 0)
        _exit(0);
    child = fork();
    if (child == 0) {
        enter_session(run, owns_one_id);
        return;
    }
    if (child < 0)
        error_set_cause(&shared->launch.failure, last_error(), "cannot fork");
    else
        shared->first_process = child;
    _exit(0);
}

static pid_t fork_first_process(const struct run *run, struct front_pipe *pipe)
{
    pid_t middle = -1;

    if (open_front_pipe(pipe))
        middle = fork();
    if (middle == 0) {
        fork_into_container(run);
        return 0;
    }
    close_fd(&pipe->ends[0]);
    close_fd(&pipe->ends[1]);
    if (middle < 0 || waitpid(middle, NULL, 0) < 0 || !run->shared->attempt.first_process)
        return -1;
    return run->shared->attempt.first_process;
}

pid_t fork_supervisor(const struct run *run, struct front_pipe *pipe)
{
    int mode = run->setup->settings.mode, owns_one_id;
    pid_t child;

    *pipe = (struct front_pipe){ .ends = { -1, -1 } };
    if (mode == MODE_CONTAINER)
        return fork_first_process(run, pipe);
    child = fork();
    if (child != 0 || mode != MODE_QUARANTINE)
        return child;
    owns_one_id = enter_namespaces(run->setup, &run->shared->attempt.launch.failure);
    if (owns_one_id >= 0)
        enter_session(run, owns_one_id);
    return 0;
}

/* A process has a number in each PID namespace from the front's inwards. */
static pid_t number_in_container(pid_t pid)
{
    auto_buf status = { 0 };
    char *field = NULL;

    if (process_read(pid, "status", &status) == 0)
        field = strstr(buf_text(&status), "\nNSpid:");
    if (!field || strtol(field + strlen("\nNSpid:"), &field, 10) != pid)
        return 0;
    return (pid_t)strtol(field, NULL, 10);
}

pid_t command_on_host(const struct run *run)
{
    struct pids tree = { 0 };
    pid_t found = 0;

    if (!run->shared->attempt.first_process)
        return run->shared->attempt.command;
    tree_list_descendants(getpid(), &tree);
    for (size_t i = 0; !found && i < tree.count; i++)
        if (number_in_container(tree.items[i]) == run->shared->attempt.command)
            found = tree.items[i];
    free(tree.items);
    return found;
}
