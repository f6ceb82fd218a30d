#include "tracer/linux/tcp_state.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/os/linux/listeners.h"

static void put_address(uint32_t words[4], const struct ip_address *ip)
{
    if (ip_is_v4(ip))
        words[0] = htonl(ip_to_v4(ip));
    else
        memcpy(words, ip->bytes, sizeof(ip->bytes));
}

static bool find_connection(const struct endpoint *own, const struct endpoint *peer, struct inet_diag_msg *ret)
{
    auto_close int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {
        .header = { .nlmsg_len = sizeof(request), .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST },
        .body = { .sdiag_family = ip_is_v4(&peer->ip) ? AF_INET : AF_INET6,
                  .sdiag_protocol = IPPROTO_TCP,
                  .id = { .idiag_sport = htons(own->port),
                          .idiag_dport = htons(peer->port),
                          .idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE } } },
    };
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } reply;

    put_address(request.body.id.idiag_src, &own->ip);
    put_address(request.body.id.idiag_dst, &peer->ip);
    /* The kernel has replied by the time that the send returns. */
    if (fd < 0 || send(fd, &request, sizeof(request), 0) < 0 ||
        recv(fd, &reply, sizeof(reply), MSG_DONTWAIT) != sizeof(reply) ||
        reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
        return false;
    *ret = reply.body;
    return true;
}

/* Its failure does not say whether the connection is gone, or the kernel lacks sock_diag. */
int tcp_connection_state(ino_t socket, const struct endpoint *own, const struct endpoint *peer)
{
    struct inet_diag_msg found;

    if (find_connection(own, peer, &found) && found.idiag_inode == socket)
        return found.idiag_state;
    return tcp_socket_state(socket);
}
