#include "store/undo/git_ignore_helper.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/path.h"
#include "base/text.h"

#define PATIENCE_SECONDS 10

void ignored_init(struct ignored *ignored, const struct policy *policy)
{
    *ignored = (struct ignored){ PTHREAD_MUTEX_INITIALIZER, policy };
}

static void dismiss(struct oracle *oracle)
{
    if (!oracle->top)
        return;
    close_fd(&oracle->link);
    /* git ends with its input. */
    if (oracle->pid > 0)
        waitpid(oracle->pid, NULL, 0);
    free(oracle->top);
    *oracle = (struct oracle){ 0 };
}

static void summon(struct oracle *oracle, const char *top)
{
    char *argv[] = { "stile",
                     "read-only",
                     "--",
                     "git",
                     "-C",
                     (char *)top,
                     "-c",
                     "core.fsmonitor=false",
                     "check-ignore",
                     "--stdin",
                     "-z",
                     "--verbose",
                     "--non-matching",
                     NULL };
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;
    int pair[2];

    *oracle = (struct oracle){ strdup(top), 0, -1 };
    if (!oracle->top || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, pair[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, pair[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    if (posix_spawn(&oracle->pid, "/proc/self/exe", &files, &attributes, argv, environ) != 0)
        oracle->pid = 0;
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    close(pair[1]);
    oracle->link = pair[0];
    setsockopt(oracle->link, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ PATIENCE_SECONDS }, sizeof(struct timeval));
}

static struct oracle *oracle_for(struct ignored *ignored, const char *top)
{
    struct oracle *oracle;

    for (size_t i = 0; i < COUNT(ignored->oracles); i++)
        if (ignored->oracles[i].top && equal(ignored->oracles[i].top, top))
            return &ignored->oracles[i];
    oracle = &ignored->oracles[ignored->started++ % COUNT(ignored->oracles)];
    dismiss(oracle);
    if (ignored->off)
        *oracle = (struct oracle){ strdup(top), 0, -1 };
    else
        summon(oracle, top);
    return oracle;
}

/* The reply is four fields: the file, the line, the pattern that matched or nothing, and the path. */
static int read_reply(int link, bool *ret_ignored)
{
    char bytes[512], first = '\0';
    int fields = 0;

    while (fields < 4) {
        ssize_t count = read(link, bytes, sizeof(bytes));

        if (count <= 0)
            return count < 0 ? last_error() : -EPIPE;
        for (ssize_t i = 0; i < count; i++) {
            if (fields == 2 && !first)
                first = bytes[i];
            fields += !bytes[i];
        }
    }
    *ret_ignored = first && first != '!';
    return 0;
}

static bool consult(struct ignored *ignored, const char *top, const char *path)
{
    struct oracle *oracle = oracle_for(ignored, top);
    auto_free char *query = format_text("./%s", path_below(path, top));
    bool result = false;
    int r;

    if (!query || oracle->link < 0)
        return false;
    r = or_errno(send(oracle->link, query, strlen(query) + 1, MSG_NOSIGNAL));
    if (r >= 0)
        r = read_reply(oracle->link, &result);
    if (r == -EAGAIN)
        kill(oracle->pid, SIGKILL);
    if (r < 0)
        close_fd(&oracle->link);
    return result;
}

static void set_text(struct buf *buf, const char *text, size_t length)
{
    buf_cut(buf, 0);
    buf_add(buf, text, length);
}

static bool has_own_git(const char *folder)
{
    auto_free char *path = path_join(folder, ".git");

    return path && access(path, F_OK) == 0;
}

/* Goes down from the project to `folder`, until git ignores one as a whole. A nested work tree answers for itself. */
static void descend(struct ignored *ignored, const char *project, const char *folder)
{
    if (!path_within(buf_text(&ignored->top), project) || !path_within(folder, buf_text(&ignored->folder))) {
        set_text(&ignored->folder, project, strlen(project));
        set_text(&ignored->top, project, strlen(project));
        ignored->folder_ignored = false;
    }
    while (!ignored->folder_ignored && !ignored->folder.failed && folder[ignored->folder.length]) {
        size_t length = ignored->folder.length + 1;

        set_text(&ignored->folder, folder, length + strcspn(folder + length, "/"));
        ignored->folder_ignored = consult(ignored, buf_text(&ignored->top), buf_text(&ignored->folder));
        if (has_own_git(buf_text(&ignored->folder)))
            set_text(&ignored->top, ignored->folder.data, ignored->folder.length);
    }
}

bool ignored_by_git(struct ignored *ignored, const char *path)
{
    const char *project = policy_project_of(ignored->policy, path);
    auto_free char *folder = path_parent(path);
    bool result = false;

    if (!project || !folder || equal(path, project))
        return false;
    pthread_mutex_lock(&ignored->lock);
    descend(ignored, project, folder);
    if (!ignored->folder.failed && !ignored->top.failed)
        result = ignored->folder_ignored || consult(ignored, buf_text(&ignored->top), path);
    pthread_mutex_unlock(&ignored->lock);
    return result;
}

bool ignored_rest(struct ignored *ignored)
{
    bool any = false;

    pthread_mutex_lock(&ignored->lock);
    for (size_t i = 0; i < COUNT(ignored->oracles); i++) {
        any |= ignored->oracles[i].top != NULL;
        dismiss(&ignored->oracles[i]);
    }
    pthread_mutex_unlock(&ignored->lock);
    return any;
}

void ignored_free(struct ignored *ignored)
{
    ignored_rest(ignored);
    buf_free(&ignored->folder);
    buf_free(&ignored->top);
}
