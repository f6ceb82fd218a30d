#include "app/mcp/child.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/error.h"
#include "base/os/tree.h"
#include "base/output.h"
#include "base/status.h"

#define LIFELINE_FD 4
#define FIRST_HELD_FD 5
#define FIRST_FREE_FD (FIRST_HELD_FD + CHILD_LIFELINE)
#define GRACE_SECONDS 1
#define GROUP_POLL_MS 100

static void wake(int signal)
{
    (void)signal;
}

static void __attribute__((noreturn)) enter(char *const *argv)
{
    sigset_t none;

    setpgid(0, 0);
    for (int fd = LIFELINE_FD; fd < FIRST_FREE_FD; fd++)
        close(fd);
    signal(SIGPIPE, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execv(argv[0], argv);
    log_notice("cannot start %s: %s", argv[0], strerror(errno));
    _exit(STATUS_FAILURE);
}

/* False if the lifeline closed first. SIGCHLD is blocked but within pselect(). */
static bool await_exit(pid_t front, int *status)
{
    sigset_t none;
    fd_set ready;

    sigemptyset(&none);
    while (waitpid(front, status, WNOHANG) == 0) {
        FD_ZERO(&ready);
        FD_SET(LIFELINE_FD, &ready);
        if (pselect(LIFELINE_FD + 1, &ready, NULL, NULL, NULL, &none) >= 0 || errno != EINTR)
            return false;
    }
    return true;
}

/*
 * Only the front is killed at first: its supervisor then ends the whole tree. Were the command to die with it, the
 * supervisor could take that for a normal end, and stay for the jobs that have left the group.
 */
static void end_early(pid_t front, bool finishes)
{
    struct process_tree tree = { .group = front };

    if (!finishes)
        kill(front, SIGKILL);
    waitpid(front, NULL, 0);
    if (!tree_await_end(&tree, GRACE_SECONDS))
        tree_kill(&tree);
}

/* A group's number is not given out again while it has members, so it is forgotten as soon as it has none. */
static void watch_background_jobs(pid_t group)
{
    struct process_tree tree = { .group = group };

    while (tree_signal(&tree, 0)) {
        if (poll(&(struct pollfd){ .fd = LIFELINE_FD, .events = POLLIN }, 1, GROUP_POLL_MS) > 0) {
            tree_kill(&tree);
            return;
        }
    }
}

/*
 * Leaves the monitor with nothing of the client's or of other calls. The server's descriptors are all low ones.
 *
 * It holds the server's `near` ends open too. Else the server's death would answer a question or break a pipe, and the
 * shell would go on to its next command before it is killed. What `finishes` must not block on a full pipe instead.
 */
static int arrange_descriptors(const int *near, const int *far, bool finishes)
{
    int wanted[FIRST_FREE_FD] = { open("/dev/null", O_RDONLY), far[CHILD_STDOUT], far[CHILD_STDERR], far[CHILD_CONTROL],
                                  far[CHILD_LIFELINE] };

    if (wanted[STDIN_FILENO] < 0)
        return last_error();
    for (int channel = 0; channel < CHILD_LIFELINE; channel++)
        wanted[FIRST_HELD_FD + channel] = finishes ? -1 : near[channel];
    for (int fd = 0; fd < FIRST_FREE_FD; fd++)
        if (wanted[fd] >= 0 && (wanted[fd] = fcntl(wanted[fd], F_DUPFD, FIRST_FREE_FD)) < 0)
            return last_error();
    for (int fd = 0; fd < FIRST_FREE_FD; fd++) {
        if (wanted[fd] < 0)
            close(fd);
        else if (dup2(wanted[fd], fd) < 0)
            return last_error();
    }
    for (int fd = FIRST_FREE_FD; fd < FD_SETSIZE; fd++)
        close(fd);
    return 0;
}

/* In a session of its own, so that no command reads or draws on the client's terminal. */
static void __attribute__((noreturn)) run_monitor(char *const *argv, const int *near, const int *far, bool finishes)
{
    sigset_t exits;
    pid_t front;
    int status;

    sigemptyset(&exits);
    sigaddset(&exits, SIGCHLD);
    sigprocmask(SIG_BLOCK, &exits, NULL);
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = wake }, NULL);
    if (setsid() < 0 || arrange_descriptors(near, far, finishes) < 0 || (front = fork()) < 0) {
        log_notice("cannot start the command: %s", strerror(errno));
        _exit(STATUS_FAILURE);
    }
    if (front == 0)
        enter(argv);
    for (int fd = 0; fd < LIFELINE_FD; fd++)
        close(fd);
    if (await_exit(front, &status)) {
        send(LIFELINE_FD, &status, sizeof(status), 0);
        watch_background_jobs(front);
    } else {
        end_early(front, finishes);
    }
    _exit(0);
}

/* The streams are pipes, because /dev/stdout cannot be opened on a socket. */
static int open_channel(enum child_channel channel, int *near, int *far)
{
    int pair[2];

    if (channel <= CHILD_STDERR && pipe(pair) < 0)
        return last_error();
    if (channel > CHILD_STDERR && socketpair(AF_UNIX, SOCK_STREAM, 0, pair) < 0)
        return last_error();
    *near = pair[0];
    *far = pair[1];
    if (*far >= FD_SETSIZE)
        return -EMFILE;
    return or_errno(fcntl(*near, F_SETFL, O_NONBLOCK));
}

int child_start(struct child *child, char *const *argv, struct child_options options)
{
    struct child far = { { -1, -1, -1, -1 } };
    int r = 0;

    *child = far;
    for (int i = 0; r >= 0 && i < CHILD_CHANNELS; i++)
        if (i != CHILD_CONTROL || options.control)
            r = open_channel(i, &child->fds[i], &far.fds[i]);
    if (r >= 0 && (r = or_errno(fork())) == 0)
        run_monitor(argv, child->fds, far.fds, options.finishes);
    child_close(&far);
    if (r < 0)
        child_close(child);
    if (r < 0)
        return r;
    return 0;
}

void child_end(const struct child *child)
{
    shutdown(child->fds[CHILD_LIFELINE], SHUT_WR);
}

void child_close(struct child *child)
{
    for (int i = 0; i < CHILD_CHANNELS; i++)
        close_fd(&child->fds[i]);
}
