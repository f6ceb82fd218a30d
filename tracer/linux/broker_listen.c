#include "tracer/linux/broker_listen.h"

#include <netinet/tcp.h>
#include <sys/prctl.h>

#include "base/os/linux/listeners.h"
#include "base/os/linux/local_listeners.h"
#include "base/os/linux/proc.h"
#include "base/text.h"
#include "policy/net/host_rules.h"
#include "tracer/linux/caller_socket.h"

int listen_mark_supervisor(void)
{
    return or_errno(prctl(PR_SET_NAME, SUPERVISOR_NAME, 0, 0, 0));
}

int listen_find_servers(int client, pid_t peer, struct pids *servers)
{
    auto_buf name = { 0 };

    process_read(peer, "comm", &name);
    if (text_equal(buf_text(&name), SUPERVISOR_NAME "\n"))
        return local_listener_holders(client, peer, servers);
    return pids_add(servers, peer);
}

/* Where some hosts are allowed, a client's socket cannot be tied down, so a server's is when it starts to listen. */
static int tie_listener(const struct policy *policy, int fd)
{
    const struct ip_address loopback = ip_from_v4(INADDR_LOOPBACK);
    const struct host own = { .address = &loopback, .port = PORT_UNKNOWN };
    int device = 0;

    getsockopt(fd, SOL_SOCKET, SO_BINDTOIFINDEX, &device, &(socklen_t){ sizeof(device) });
    if (device == LOOPBACK_INDEX || device == NO_DEVICE)
        return 0;
    if (policy->network == NETWORK_NONE && policy_judge_host(policy, &own).verdict != HOST_ALLOW)
        return socket_tie_down(fd, NETWORK_NONE);
    return socket_tie_down(fd, NETWORK_LOOPBACK);
}

/* Its copy went when it was connected, or began to listen. It keeps the backlog that it got then. */
static int listen_without_copy(struct trap *trap, const struct caller_socket *socket)
{
    int state =
        caller_socket_has_protocol(trap, "UNIX") ? local_socket_state(socket->inode) : tcp_socket_state(socket->inode);

    if (state == TCP_LISTEN)
        return 0;
    if (state != TCP_CLOSE)
        return -EINVAL;
    return caller_socket_refuse(trap);
}

/* Not even a local socket's call may continue, as another thread could put an internet socket in its place. */
int serve_listen(struct trap *trap)
{
    const struct policy *policy = trap->broker->policy;
    auto_caller_socket(socket);
    int r = caller_socket_open(trap, &socket);

    if (r < 0)
        return r;
    if (policy->network == NETWORK_ALL && !is_internet_family(socket.domain)) {
        caller_socket_let_go(trap, &socket);
        return trap_continue(trap);
    }
    if (socket.fd < 0)
        return listen_without_copy(trap, &socket);
    if (policy->network != NETWORK_ALL && is_internet_family(socket.domain) && socket.type == SOCK_STREAM)
        r = tie_listener(policy, socket.fd);
    if (r < 0)
        return r;
    r = trap_act_as_caller(trap);
    if (r < 0)
        return r;
    r = or_errno(listen(socket.fd, (int)trap->arguments.values[1]));
    if (r == 0)
        caller_socket_let_go(trap, &socket);
    return r;
}
