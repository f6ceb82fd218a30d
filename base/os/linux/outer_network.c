#include "base/os/linux/outer_network.h"

#include <string.h>
#include <sys/socket.h>

#include "base/cleanup.h"
#include "base/os/linux/daemon.h"

struct order {
    int family, type, protocol;
};

union one_descriptor {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
};

static void fill_order(int link, const struct order *order)
{
    auto_close int fd = or_errno(socket(order->family, order->type | SOCK_CLOEXEC, order->protocol));
    union one_descriptor control = { .header = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
    struct msghdr reply = { .msg_iov = &(struct iovec){ &fd, sizeof(fd) }, .msg_iovlen = 1 };

    if (fd >= 0) {
        memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
        reply.msg_control = &control;
        reply.msg_controllen = sizeof(control);
    }
    if (sendmsg(link, &reply, MSG_NOSIGNAL) < 0)
        send(link, &(int){ last_error() }, sizeof(int), MSG_NOSIGNAL);
}

_Noreturn static void make_sockets(int link)
{
    struct order order;

    if (process_become_daemon("stile-network", link) < 0)
        _exit(EXIT_FAILURE);
    while (read(link, &order, sizeof(order)) == sizeof(order))
        fill_order(link, &order);
    _exit(0);
}

int outer_network_open(struct outer_network *ret)
{
    auto_close int ours = -1, theirs = -1;
    int pair[2];
    pid_t maker;

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
        return last_error();
    ours = pair[0];
    theirs = pair[1];
    maker = fork();
    if (maker < 0)
        return last_error();
    if (maker == 0)
        make_sockets(theirs);
    *ret = (struct outer_network){ .lock = PTHREAD_MUTEX_INITIALIZER, .link = take_fd(&ours), .maker = maker };
    return 0;
}

static int receive_socket(int link)
{
    union one_descriptor control = { 0 };
    int result, fd;
    struct msghdr reply = { .msg_iov = &(struct iovec){ &result, sizeof(result) },
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof(control) };

    if (TEMP_FAILURE_RETRY(recvmsg(link, &reply, MSG_CMSG_CLOEXEC)) != sizeof(result))
        return -ENETDOWN;
    if (result < 0)
        return result;
    if (!CMSG_FIRSTHDR(&reply))
        return -EMFILE;
    memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
    return fd;
}

int outer_network_socket(struct outer_network *outer, int family, int type, int protocol)
{
    const struct order order = { .family = family, .type = type, .protocol = protocol };
    int r = -ENETDOWN;

    if (!outer)
        return or_errno(socket(family, type | SOCK_CLOEXEC, protocol));
    pthread_mutex_lock(&outer->lock);
    if (send(outer->link, &order, sizeof(order), MSG_NOSIGNAL) == sizeof(order))
        r = receive_socket(outer->link);
    pthread_mutex_unlock(&outer->lock);
    return r;
}
