#include "tracer/linux/unwind/launch.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/os/linux/proc.h"
#include "tracer/helpers.h"

#define TIME_LIMIT_SECONDS 1
#define GO_BETWEEN_STACK (128 * 1024)
#define MAX_OUTPUT (UNWIND_MAX_FRAMES * (UNWIND_MAX_NAME + 32))

struct unwinder_start {
    const char *program;
    posix_spawn_file_actions_t files;
};

static int run_go_between(void *argument)
{
    const struct unwinder_start *launch = argument;
    sigset_t child;
    pid_t pid;

    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    if (posix_spawn(&pid, launch->program, &launch->files, NULL, (char *[]){ UNWIND_HELPER, NULL },
                    (char *[]){ NULL }) != 0)
        return EXIT_FAILURE;
    sigtimedwait(&child, NULL, &(struct timespec){ TIME_LIMIT_SECONDS });
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    return EXIT_SUCCESS;
}

/*
 * A child that has no exit signal is hidden from waitpid(-1), and so is not taken for a background job. An exec would
 * give it one, so such a child stands in between as the program's parent. This thread sleeps until it has ended.
 */
static int run_hidden(const char *program, int input, int output, int memory)
{
    auto_free char *stack = malloc(GO_BETWEEN_STACK);
    struct unwinder_start launch = { program };
    int go_between;

    if (!stack)
        return -ENOMEM;
    posix_spawn_file_actions_init(&launch.files);
    if (posix_spawn_file_actions_adddup2(&launch.files, input, STDIN_FILENO) ||
        posix_spawn_file_actions_adddup2(&launch.files, output, STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(&launch.files, memory, UNWIND_MEMORY_FD) ||
        posix_spawn_file_actions_addclosefrom_np(&launch.files, UNWIND_MEMORY_FD + 1) ||
        posix_spawn_file_actions_addopen(&launch.files, STDERR_FILENO, "/dev/null", O_WRONLY, 0))
        go_between = -ENOMEM;
    else
        go_between =
            or_errno(clone(run_go_between, stack + GO_BETWEEN_STACK, CLONE_VM | CLONE_VFORK | CLONE_FILES, &launch));
    posix_spawn_file_actions_destroy(&launch.files);
    if (go_between < 0)
        return go_between;
    return or_errno(waitpid(go_between, NULL, __WCLONE));
}

static int write_request(int fd, const struct registers *registers, const struct buf *maps)
{
    int r = write_all(fd, registers, sizeof(*registers));

    if (r < 0)
        return r;
    r = write_all(fd, maps->data, maps->length);
    if (r < 0)
        return r;
    return or_errno(lseek(fd, 0, SEEK_SET));
}

static int run(const char *program, pid_t tid, const struct registers *registers, const struct buf *maps,
               struct buf *lines)
{
    auto_close int input = -1, output = -1, memory = -1;
    int r;

    input = memfd_create("request", MFD_CLOEXEC);
    if (input < 0)
        return last_error();
    output = memfd_create("frames", MFD_CLOEXEC);
    if (output < 0)
        return last_error();
    /* Under Yama only an ancestor may open this. */
    memory = process_open(tid, "mem", O_RDONLY);
    if (memory < 0)
        return memory;
    r = write_request(input, registers, maps);
    if (r >= 0)
        r = run_hidden(program, input, output, memory);
    if (r >= 0)
        r = or_errno(lseek(output, 0, SEEK_SET));
    if (r < 0)
        return r;
    return read_all(output, MAX_OUTPUT, lines);
}

int unwinder_run(pid_t tid, const struct registers *registers, const struct buf *maps, struct buf *lines)
{
    auto_free char *program = NULL;
    struct error unused;
    int r = helper_find(UNWIND_HELPER, &program, &unused);

    if (r < 0)
        return r;
    return run(program, tid, registers, maps, lines);
}
