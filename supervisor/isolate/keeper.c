#include "supervisor/isolate/keeper.h"

#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/os/linux/daemon.h"
#include "base/os/tree.h"
#include "store/sessions/live_locks.h"
#include "supervisor/isolate/new_namespaces.h"

#define KEEPER_NAME "stile-session"

/* The keeper's tree has only the shared mounts, so it keeps none of the host's busy, and shows none in /proc. */
static int enter_empty_tree(const struct session *session)
{
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0 ||
        mount("tmpfs", session->path, "tmpfs", MS_NOSUID | MS_NODEV, "mode=700") < 0 || chdir(session->path) < 0)
        return last_error();
    if (syscall(SYS_pivot_root, ".", ".") < 0 || umount2(".", MNT_DETACH) < 0)
        return last_error();
    return 0;
}

/* The next keeper, or an apply, may use the layers as soon as this one's lock is gone. So the mounts go first. */
static void give_up_mounts(void)
{
    auto_strv names = { 0 };

    if (getpid() == 1 && kill(-1, SIGKILL) == 0)
        wait(NULL);
    list_folder_at(AT_FDCWD, ".", &names);
    for (size_t i = 0; i < names.count; i++)
        umount2(names.items[i], MNT_DETACH);
}

/* `report` gets an error, which is empty once the keeper is ready. */
_Noreturn static void keep(const struct session *session, int report)
{
    auto_close int locks = -1;
    struct error error = { "" };
    int r = process_become_daemon(KEEPER_NAME, report);

    /* As process 1, it reaps so. */
    signal(SIGCHLD, SIG_IGN);
    if (r == 0)
        r = locks = live_locks_open(session);
    if (r >= 0)
        r = live_locks_keep(locks);
    if (r < 0)
        error_set_cause(&error, r, "cannot start the session's keeper");
    else if ((r = enter_empty_tree(session)) < 0)
        namespaces_refused(&error, r, "mount in a namespace");
    if (write_all(report, &error, sizeof(error)) < 0 || r < 0)
        _exit(EXIT_FAILURE);
    close(report);
    live_locks_await_no_members(locks);
    give_up_mounts();
    _exit(0);
}

/* Its parent leaves at once. So it is no descendant of the first run's, and an agent that ends those spares it. */
_Noreturn static void fork_keeper(const struct session *session, int mode, int report)
{
    struct error error = { "" };
    pid_t keeper;

    if (namespaces_make(mode, &error) >= 0) {
        keeper = fork();
        if (keeper == 0)
            keep(session, report);
        if (keeper > 0)
            _exit(0);
        error_set_cause(&error, last_error(), "cannot fork");
    }
    write_all(report, &error, sizeof(error));
    _exit(EXIT_FAILURE);
}

static int start_keeper(const struct session *session, int mode, struct error *error)
{
    auto_close int answers = -1, report = -1;
    struct error failure;
    pid_t middle;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return fail_with_cause(error, last_error(), "cannot start the session's keeper");
    answers = ends[0];
    report = ends[1];
    middle = fork();
    if (middle < 0)
        return fail_with_cause(error, last_error(), "cannot start the session's keeper");
    if (middle == 0)
        fork_keeper(session, mode, report);
    close_fd(&report);
    waitpid(middle, NULL, 0);
    if (read(answers, &failure, sizeof(failure)) != sizeof(failure))
        return fail(error, -ECHILD, "the session's keeper ended during set-up");
    if (*failure.text)
        return fail(error, -EIO, "cannot set up the sandbox, so nothing was run: %.900s", failure.text);
    return 0;
}

int keeper_find(const struct session *session, int mode, struct keeper *keeper, struct error *error)
{
    int r = live_locks_find_keeper(keeper->locks);

    if (r == -ESRCH && live_locks_have_users(keeper->locks))
        return fail(error, -EBUSY, "the keeper of the session %s was killed; end its other runs, which stile ps lists",
                    session_name(session));
    if (r == -ESRCH) {
        r = start_keeper(session, mode, error);
        if (r < 0)
            return r;
        r = live_locks_find_keeper(keeper->locks);
    }
    if (r == -EREMOTE)
        return fail(error, r, "the session %s is live in another PID namespace, and cannot be joined from this one",
                    session_name(session));
    if (r > 0) {
        keeper->pid = r;
        r = keeper->pidfd = or_errno(syscall(SYS_pidfd_open, keeper->pid, 0));
    }
    /* The number may have gone to another process meanwhile. */
    if (r >= 0 && live_locks_find_keeper(keeper->locks) != keeper->pid)
        r = -ESRCH;
    if (r >= 0)
        r = live_locks_use_keeper(keeper->locks);
    if (r < 0)
        return fail_with_cause(error, r, "cannot join the session %s", session_name(session));
    return 0;
}

void keeper_free(struct keeper **keeper)
{
    if (!*keeper)
        return;
    close_fd(&(*keeper)->locks);
    close_fd(&(*keeper)->pidfd);
    free(take_pointer(keeper));
}

/* In the keeper's tree, where an empty folder records each source. -ENOENT if it is not mounted, and `fresh` is -1. */
static int attach_and_copy(const struct shared_mount *shared, int fresh)
{
    const char *name = shared->name;
    struct stat top, st;

    if (fresh >= 0 && shared->source && mkdir(shared->source, 0700) < 0 && errno != EEXIST)
        return last_error();
    if (fresh >= 0 && mkdir(name, 0700) < 0 && errno != EEXIST)
        return last_error();
    if (fresh >= 0 && syscall(SYS_move_mount, fresh, "", AT_FDCWD, name, MOVE_MOUNT_F_EMPTY_PATH) < 0)
        return last_error();
    if (stat(".", &top) < 0 || stat(name, &st) < 0)
        return last_error();
    if (st.st_dev == top.st_dev)
        return -ENOENT;
    if (shared->source && stat(shared->source, &st) < 0)
        return -ESTALE;
    return or_errno(syscall(SYS_open_tree, AT_FDCWD, name, OPEN_TREE_CLONE | O_CLOEXEC));
}

/* A mount can be copied only from inside its namespace. */
static int visit(const struct keeper *keeper, const struct shared_mount *shared, int fresh)
{
    auto_close int own = or_errno(open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC)), copy = -1;

    if (own < 0)
        return own;
    if (setns(keeper->pidfd, CLONE_NEWNS) < 0)
        return last_error();
    copy = attach_and_copy(shared, fresh);
    if (setns(own, CLONE_NEWNS) < 0)
        return last_error();
    return take_fd(&copy);
}

/* An overlay remembers each name that it has looked up, and would miss what the host has changed since. */
static void forget_names(int mount)
{
    auto_close int settings = (int)syscall(SYS_fspick, mount, "", FSPICK_EMPTY_PATH | FSPICK_CLOEXEC);

    syscall(SYS_fsconfig, settings, FSCONFIG_CMD_RECONFIGURE, NULL, NULL, 0);
}

static int find_or_make(const struct keeper *keeper, const struct shared_mount *shared)
{
    auto_close int fresh = -1;
    int copy = visit(keeper, shared, -1);

    if (copy >= 0)
        forget_names(copy);
    if (copy != -ENOENT)
        return copy;
    fresh = shared->make(shared->context);
    if (fresh < 0)
        return fresh;
    return visit(keeper, shared, fresh);
}

int keeper_share_mount(const struct keeper *keeper, const struct shared_mount *shared)
{
    int r = live_locks_take_turn(keeper->locks);

    if (r < 0)
        return r;
    r = find_or_make(keeper, shared);
    live_locks_end_turn(keeper->locks);
    return r;
}

void keeper_kill_orphans(const struct keeper *keeper)
{
    auto_pids orphans = { 0 };

    /* A process may fork before the signal reaches it. */
    for (size_t done = 0; live_locks_find_keeper(keeper->locks) == keeper->pid;) {
        tree_list_descendants(keeper->pid, &orphans);
        if (done == orphans.count)
            return;
        for (; done < orphans.count; done++)
            kill(orphans.items[done], SIGKILL);
    }
}
