/* A configuration file of git's. Whatever git itself takes for core.hooksPath has to be among the values found. */
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/io.h"
#include "policy/git/config.h"
#include "tests/fuzz/fuzz.h"

#define KEY "core.hookspath"

/* The world's callbacks take no context. */
static struct {
    const char *bytes;
    size_t length;
} input;

/* Every file is the input, so that includes go round in circles. */
static int read_input(const char *path, size_t limit, struct buf *out)
{
    (void)path;
    buf_add(out, input.bytes, input.length);
    return input.length > limit ? -EFBIG : 0;
}

static int home_of(const char *user, char *home, size_t size)
{
    if (!text_equal(user, "v"))
        return -ENOENT;
    copy_text(home, size, "/home/v");
    return 0;
}

/* Appends the values, each ended by a NUL. False if git has none, or rejects the file. */
static bool ask_git(struct buf *values)
{
    char *argv[] = { "git", "config", "--file", "-", "--null", "--get-all", KEY, NULL };
    char *environment[] = { "GIT_CONFIG_NOSYSTEM=1", "GIT_DIR=/dev/null", NULL };
    auto_close int in = memfd_create("in", MFD_CLOEXEC), out = memfd_create("out", MFD_CLOEXEC);
    posix_spawn_file_actions_t streams;
    int status = -1;
    pid_t git;

    require(pwrite(in, input.bytes, input.length, 0) == (ssize_t)input.length);
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, in, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&streams, out, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    require(posix_spawnp(&git, "git", &streams, NULL, argv, environment) == 0);
    posix_spawn_file_actions_destroy(&streams);
    while (waitpid(git, &status, 0) < 0 && errno == EINTR)
        ;
    require(lseek(out, 0, SEEK_SET) == 0 && read_all(out, SIZE_MAX, values) == 0);
    return status == 0;
}

void fuzz_one(const char *bytes, size_t length)
{
    const struct world world = { "/home/u", "/home/u/p", .read_file = read_input, .home_of = home_of };
    auto_strv values = { 0 }, includes = { 0 };
    auto_buf of_git = { 0 };

    input.bytes = bytes;
    input.length = length;
    require(git_config_values(&world, "/home/u/p/.git/config", KEY, &values, &includes) == 0);
    for (size_t i = 0; i < includes.count; i++)
        require(*includes.items[i] == '/');
    if (!ask_git(&of_git))
        return;
    for (const char *value = of_git.data; value < of_git.data + of_git.length; value += strlen(value) + 1)
        require(!*value || strv_contains(&values, value));
}
