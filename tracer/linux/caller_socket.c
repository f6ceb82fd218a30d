#include "tracer/linux/caller_socket.h"

#include <fcntl.h>
#include <sys/xattr.h>

#include "base/clock.h"
#include "base/text.h"

struct link_path {
    char text[48];
};

static struct link_path link_of(const struct trap *trap)
{
    struct link_path path;

    snprintf(path.text, sizeof(path.text), "/proc/%d/fd/%d", trap->caller.tid, (int)trap->caller.call->args[0]);
    return path;
}

static int open_borrowed(struct trap *trap, struct stat *st, struct caller_socket *ret)
{
    int fd = caller_borrow(&trap->caller, (int)trap->caller.call->args[0]);

    if (fd < 0)
        return fd;
    ret->fd = fd;
    return or_errno(fstat(fd, st));
}

static int open_kept(struct trap *trap, struct stat *st, struct caller_socket *ret)
{
    int fd = -ENOENT;

    if (stat(link_of(trap).text, st) < 0)
        return errno == ENOENT ? -EBADF : last_error();
    if (S_ISSOCK(st->st_mode))
        fd = kept_sockets_open(&trap->broker->kept_sockets, st->st_ino);
    if (fd >= 0)
        ret->fd = fd;
    else if (fd != -ENOENT)
        return fd;
    return 0;
}

int caller_socket_open(struct trap *trap, struct caller_socket *ret)
{
    struct stat st;
    int r;

    if (trap->broker->borrows)
        r = open_borrowed(trap, &st, ret);
    else
        r = open_kept(trap, &st, ret);
    if (r < 0)
        return r;
    if (!S_ISSOCK(st.st_mode))
        return -ENOTSOCK;
    ret->inode = st.st_ino;
    if (ret->fd < 0)
        return 0;
    if (getsockopt(ret->fd, SOL_SOCKET, SO_DOMAIN, &ret->domain, &(socklen_t){ sizeof(ret->domain) }) < 0)
        return last_error();
    return or_errno(getsockopt(ret->fd, SOL_SOCKET, SO_TYPE, &ret->type, &(socklen_t){ sizeof(ret->type) }));
}

void caller_socket_close(struct caller_socket *socket)
{
    close_fd(&socket->fd);
}

bool caller_socket_has_protocol(const struct trap *trap, const char *prefix)
{
    char name[32] = "";

    getxattr(link_of(trap).text, "system.sockprotoname", name, sizeof(name) - 1);
    return after_prefix(name, prefix);
}

int caller_socket_refuse(struct trap *trap)
{
    trap_refuse_call(trap, trap->arguments.row->name,
                     "where pidfd_getfd is refused, host rules cannot be held for this call on this socket", -EACCES);
    trap->denial.advice = "to allow it, give the container --cap-add SYS_PTRACE";
    return TRAP_REFUSED;
}

void caller_socket_let_go(struct trap *trap, const struct caller_socket *socket)
{
    struct sockaddr_storage address = { 0 };
    struct endpoint own;

    if (!broker_keeps_sockets(trap->broker) || socket->type == SOCK_DGRAM || socket->domain == AF_NETLINK)
        return;
    getsockname(socket->fd, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) });
    if (endpoint_from_socket_address(&address, &own))
        redirections_note_own(&trap->broker->redirections, socket->inode, &own);
    kept_sockets_drop(&trap->broker->kept_sockets, socket->inode);
}

int socket_tie_down(int fd, enum network network)
{
    int device = network == NETWORK_NONE ? NO_DEVICE : LOOPBACK_INDEX;

    return or_errno(setsockopt(fd, SOL_SOCKET, SO_BINDTOIFINDEX, &device, sizeof(device)));
}

int64_t socket_deadline(int fd, int option)
{
    struct timeval limit = { 0 };

    getsockopt(fd, SOL_SOCKET, option, &limit, &(socklen_t){ sizeof(limit) });
    return deadline_in((double)limit.tv_sec + (double)limit.tv_usec / 1e6);
}

bool socket_blocks(int fd, int flags)
{
    return !(flags & MSG_DONTWAIT) && !(fcntl(fd, F_GETFL) & O_NONBLOCK);
}
