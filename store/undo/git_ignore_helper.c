#include "store/undo/git_ignore_helper.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/path.h"
#include "base/text.h"

#define TIMEOUT_SECONDS 10

void git_ignore_helper_init(struct git_ignore_helper *helper, const struct policy *policy)
{
    *helper = (struct git_ignore_helper){ PTHREAD_MUTEX_INITIALIZER, policy };
}

static void stop_git(struct git_process *git)
{
    if (!git->top)
        return;
    close_fd(&git->link);
    /* git ends with its input. */
    if (git->pid > 0)
        waitpid(git->pid, NULL, 0);
    free(git->top);
    *git = (struct git_process){ 0 };
}

static void start_git(struct git_process *git, const char *top)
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

    *git = (struct git_process){ strdup(top), 0, -1 };
    if (!git->top || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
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
    if (posix_spawn(&git->pid, "/proc/self/exe", &files, &attributes, argv, environ) != 0)
        git->pid = 0;
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    close(pair[1]);
    git->link = pair[0];
    setsockopt(git->link, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ TIMEOUT_SECONDS }, sizeof(struct timeval));
}

static struct git_process *git_process_for(struct git_ignore_helper *helper, const char *top)
{
    struct git_process *git;

    for (size_t i = 0; i < COUNT(helper->processes); i++)
        if (helper->processes[i].top && text_equal(helper->processes[i].top, top))
            return &helper->processes[i];
    git = &helper->processes[helper->started++ % COUNT(helper->processes)];
    stop_git(git);
    if (helper->off)
        *git = (struct git_process){ strdup(top), 0, -1 };
    else
        start_git(git, top);
    return git;
}

/* The reply is four fields: the file, the line, the pattern that matched or nothing, and the path. */
static int read_reply(int link, bool *ret_ignored)
{
    char bytes[512], first = '\0';
    int fields = 0;

    while (fields < 4) {
        ssize_t count = read(link, bytes, sizeof(bytes));

        if (count < 0)
            return last_error();
        if (count == 0)
            return -EPIPE;
        for (ssize_t i = 0; i < count; i++) {
            if (fields == 2 && !first)
                first = bytes[i];
            fields += !bytes[i];
        }
    }
    *ret_ignored = first && first != '!';
    return 0;
}

static bool ask_git(struct git_ignore_helper *helper, const char *top, const char *path)
{
    struct git_process *git = git_process_for(helper, top);
    auto_free char *query = format_text("./%s", path_below(path, top));
    bool result = false;
    int r;

    if (!query || git->link < 0)
        return false;
    r = or_errno(send(git->link, query, strlen(query) + 1, MSG_NOSIGNAL));
    if (r >= 0)
        r = read_reply(git->link, &result);
    if (r == -EAGAIN)
        kill(git->pid, SIGKILL);
    if (r < 0)
        close_fd(&git->link);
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
static void descend(struct git_ignore_helper *helper, const char *project, const char *folder)
{
    if (!path_within(buf_text(&helper->top), project) || !path_within(folder, buf_text(&helper->folder))) {
        set_text(&helper->folder, project, strlen(project));
        set_text(&helper->top, project, strlen(project));
        helper->folder_ignored = false;
    }
    while (!helper->folder_ignored && !helper->folder.failed && folder[helper->folder.length]) {
        size_t length = helper->folder.length + 1;

        set_text(&helper->folder, folder, length + strcspn(folder + length, "/"));
        helper->folder_ignored = ask_git(helper, buf_text(&helper->top), buf_text(&helper->folder));
        if (has_own_git(buf_text(&helper->folder)))
            set_text(&helper->top, helper->folder.data, helper->folder.length);
    }
}

bool git_ignores(struct git_ignore_helper *helper, const char *path)
{
    const char *project = policy_project_of(helper->policy, path);
    auto_free char *folder = path_parent(path);
    bool result = false;

    if (!project || !folder || text_equal(path, project))
        return false;
    pthread_mutex_lock(&helper->lock);
    descend(helper, project, folder);
    if (!helper->folder.failed && !helper->top.failed)
        result = helper->folder_ignored || ask_git(helper, buf_text(&helper->top), path);
    pthread_mutex_unlock(&helper->lock);
    return result;
}

bool git_ignore_helper_rest(struct git_ignore_helper *helper)
{
    bool any = false;

    pthread_mutex_lock(&helper->lock);
    for (size_t i = 0; i < COUNT(helper->processes); i++) {
        any |= helper->processes[i].top != NULL;
        stop_git(&helper->processes[i]);
    }
    pthread_mutex_unlock(&helper->lock);
    return any;
}

void git_ignore_helper_free(struct git_ignore_helper *helper)
{
    git_ignore_helper_rest(helper);
    buf_free(&helper->folder);
    buf_free(&helper->top);
}
