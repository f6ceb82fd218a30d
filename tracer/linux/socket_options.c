#include "tracer/linux/socket_options.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <string.h>
#include <sys/socket.h>

#include "base/cleanup.h"

#define MAX_VALUE 32

/* Of SO_BUF_LOCK. */
enum { HAS_SEND_BUFFER = 1, HAS_RECEIVE_BUFFER = 2 };

/* None names a device or a route, as those of one network mean nothing in another. */
static const struct {
    int level, name;
} options[] = {
    { SOL_SOCKET, SO_BROADCAST },
    { SOL_SOCKET, SO_KEEPALIVE },
    { SOL_SOCKET, SO_LINGER },
    { SOL_SOCKET, SO_OOBINLINE },
    { SOL_SOCKET, SO_PRIORITY },
    { SOL_SOCKET, SO_RCVLOWAT },
    { SOL_SOCKET, SO_RCVTIMEO },
    { SOL_SOCKET, SO_REUSEADDR },
    { SOL_SOCKET, SO_REUSEPORT },
    { SOL_SOCKET, SO_SNDTIMEO },
    { SOL_SOCKET, SO_TIMESTAMP },
    { SOL_SOCKET, SO_TIMESTAMPNS },
    { SOL_SOCKET, SO_ZEROCOPY },
    { SOL_IP, IP_MTU_DISCOVER },
    { SOL_IP, IP_MULTICAST_TTL },
    { SOL_IP, IP_PKTINFO },
    { SOL_IP, IP_RECVERR },
    { SOL_IP, IP_RECVTOS },
    { SOL_IP, IP_RECVTTL },
    { SOL_IP, IP_TOS },
    { SOL_IP, IP_TTL },
    { SOL_IPV6, IPV6_DONTFRAG },
    { SOL_IPV6, IPV6_MTU_DISCOVER },
    { SOL_IPV6, IPV6_MULTICAST_HOPS },
    { SOL_IPV6, IPV6_RECVERR },
    { SOL_IPV6, IPV6_RECVHOPLIMIT },
    { SOL_IPV6, IPV6_RECVPKTINFO },
    { SOL_IPV6, IPV6_RECVTCLASS },
    { SOL_IPV6, IPV6_TCLASS },
    { SOL_IPV6, IPV6_UNICAST_HOPS },
    { SOL_IPV6, IPV6_V6ONLY },
    { SOL_TCP, TCP_CONGESTION },
    { SOL_TCP, TCP_CORK },
    { SOL_TCP, TCP_DEFER_ACCEPT },
    { SOL_TCP, TCP_FASTOPEN_CONNECT },
    { SOL_TCP, TCP_KEEPCNT },
    { SOL_TCP, TCP_KEEPIDLE },
    { SOL_TCP, TCP_KEEPINTVL },
    { SOL_TCP, TCP_NODELAY },
    { SOL_TCP, TCP_NOTSENT_LOWAT },
    { SOL_TCP, TCP_SYNCNT },
    { SOL_TCP, TCP_USER_TIMEOUT },
    { SOL_UDP, UDP_GRO },
    { SOL_UDP, UDP_SEGMENT },
};

static void copy_if_different(int from, int to, int level, int name)
{
    char wanted[MAX_VALUE] = "", present[MAX_VALUE] = "";
    socklen_t size = sizeof(wanted);

    if (getsockopt(from, level, name, wanted, &size) < 0)
        return;
    if (getsockopt(to, level, name, present, &(socklen_t){ size }) == 0 && memcmp(wanted, present, size) != 0)
        setsockopt(to, level, name, wanted, size);
}

/* The kernel reports twice what was set. */
static void copy_buffer_size(int from, int to, int name)
{
    int size;

    if (getsockopt(from, SOL_SOCKET, name, &size, &(socklen_t){ sizeof(size) }) == 0)
        setsockopt(to, SOL_SOCKET, name, &(int){ size / 2 }, sizeof(int));
}

void socket_options_copy(int from, int to)
{
    int chosen = 0;

    for (size_t i = 0; i < COUNT(options); i++)
        copy_if_different(from, to, options[i].level, options[i].name);
    /* Setting a size would stop the kernel from tuning it. */
    getsockopt(from, SOL_SOCKET, SO_BUF_LOCK, &chosen, &(socklen_t){ sizeof(chosen) });
    if (chosen & HAS_SEND_BUFFER)
        copy_buffer_size(from, to, SO_SNDBUF);
    if (chosen & HAS_RECEIVE_BUFFER)
        copy_buffer_size(from, to, SO_RCVBUF);
}
