#include "tracer/linux/request.h"

#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/io.h"
#include "tracer/linux/trap.h"

#define MAX_REQUEST 4096

int request_send(const char *request, struct buf *reply)
{
    auto_close int fd = prctl(REQUEST_PRCTL, request, 0, 0, 0);

    if (fd < 0)
        return last_error();
    if (lseek(fd, 0, SEEK_SET) < 0)
        return last_error();
    return read_all(fd, SIZE_MAX, reply);
}

/* The supervisor serves a request with its own rights, which a process of root's run may have given up. */
static bool is_of_own_user(struct trap *trap)
{
    const struct identity *identity = &trap->broker->identity;
    const char *uids;
    char *effective;

    if (!identity->changed)
        return true;
    uids = caller_status(&trap->caller, "Uid");
    if (!uids)
        return false;
    return strtoul(uids, &effective, 10) == identity->uid || strtoul(effective, NULL, 10) == identity->uid;
}

int serve_request(struct trap *trap)
{
    const struct event_handlers *handlers = &trap->broker->handlers;
    auto_buf reply = { 0 };
    auto_close int fd = -1;
    char request[MAX_REQUEST];
    int r = caller_read_string(&trap->caller, trap->arguments.values[0], request, sizeof(request));

    if (r < 0)
        return r;
    if (!is_of_own_user(trap))
        return -EACCES;
    fd = memfd_create("stile-reply", MFD_CLOEXEC);
    if (fd < 0)
        return last_error();
    r = handlers->on_request(handlers->context, &trap->caller, request, &reply);
    if (r < 0)
        return r;
    r = write_all(fd, reply.data, reply.length);
    if (r < 0)
        return r;
    trap->reply = (struct reply){ .kind = REPLY_DESCRIPTOR, .close_on_exec = true };
    return take_fd(&fd);
}
