#include "supervisor/isolate/namespaces.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/os/linux/pin.h"
#include "base/os/linux/proc.h"
#include "base/os/tree.h"
#include "base/path.h"
#include "base/text.h"
#include "supervisor/isolate/keeper.h"
#include "supervisor/isolate/mount_tree.h"
#include "supervisor/isolate/new_namespaces.h"

/* Returns `owns_one_id`. */
static int enter_namespaces(const struct run *run)
{
    const struct keeper *keeper = run->isolation->keeper;
    struct error *failure = &run->shared->attempt.launch.failure;
    int mode = run->setup->settings.mode;

    if (keeper)
        return namespaces_join(mode, keeper->pid, keeper->pidfd, failure);
    return namespaces_make(mode, failure);
}

/* The supervisor goes on reading the stored runs, and comparing with the host. The command cannot take this way. */
static int pin_host(const struct run *run)
{
    auto_free char *sessions = path_parent(run->session->path), *state = NULL;
    int root = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);

    if (root < 0)
        return last_error();
    if (sessions)
        state = path_parent(sessions);
    if (!state)
        return -ENOMEM;
    run->world->pinned_root = strdup(PIN_PATH(root));
    run->world->pinned_state = format_text("%s%s", PIN_PATH(root), state);
    if (!run->world->pinned_root || !run->world->pinned_state)
        return -ENOMEM;
    return 0;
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
                               .keeper = run->isolation->keeper,
                               .owns_one_id = owns_one_id,
                               .error = error,
                               .store = -1,
                               .root = -1 };
    mode_t mask = umask(022);
    int r = mount_tree_open(&tree);

    if (r < 0 && *error->text)
        return r;
    if (r < 0)
        return namespaces_refused(error, r, "mount in a namespace");
    if (run->setup->settings.mode == MODE_CONTAINER)
        r = build_container(&tree);
    else
        r = build_quarantine(&tree);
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
    int owns_one_id, r = pin_host(run);
    pid_t child;

    if (r < 0) {
        error_set_cause(&shared->launch.failure, r, "cannot enter the session");
        _exit(0);
    }
    run->asker->front_stat = process_open(run->asker->front, "stat", O_RDONLY);
    run->asker->is_in_foreground = container_is_in_foreground;
    owns_one_id = enter_namespaces(run);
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
    owns_one_id = enter_namespaces(run);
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
