#include "store/helpers/helper_process.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/os/spawn_self.h"
#include "base/text.h"

#define TIMEOUT_SECONDS 10
#define MAX_OUTPUT ((size_t)64 << 20)

int helper_start(const struct helper_request *request, struct helper_process *ret)
{
    auto_close int ours = -1, theirs = -1;
    auto_strv argv = { 0 };
    int pair[2], r;
    pid_t pid;

    if (strv_add_all(&argv, (char *[]){ "stile", "read-only", "--", NULL }) < 0 ||
        strv_add_all(&argv, request->argv) < 0)
        return -ENOMEM;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) < 0)
        return last_error();
    ours = pair[0];
    theirs = pair[1];
    fcntl(ours, F_SETFD, FD_CLOEXEC);
    fcntl(theirs, F_SETFD, FD_CLOEXEC);
    setsockopt(ours, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ .tv_sec = TIMEOUT_SECONDS }, sizeof(struct timeval));
    r = spawn_self(
        &(struct self_spawn){
            .argv = argv.items, .environment = request->environment, .cwd = request->cwd, .link = theirs },
        &pid);
    if (r < 0)
        return r;
    *ret = (struct helper_process){ .pid = pid, .link = take_fd(&ours) };
    return 0;
}

int helper_output(const struct helper_request *request, struct buf *out)
{
    const size_t mark = strlen(HELPER_SUCCEEDED);
    size_t start = out->length;
    struct helper_process helper;
    int r = helper_start(request, &helper);

    if (r < 0)
        return r;
    shutdown(helper.link, SHUT_WR);
    r = read_all(helper.link, MAX_OUTPUT, out);
    if (r < 0)
        kill(helper.pid, SIGKILL);
    close(helper.link);
    waitpid(helper.pid, NULL, 0);
    if (r < 0)
        return r;
    if (out->length - start < mark || !text_equal(out->data + out->length - mark, HELPER_SUCCEEDED))
        return -EIO;
    buf_cut(out, out->length - mark);
    return 0;
}
