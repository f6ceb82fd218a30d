#include "supervisor/isolate/loopback.h"

#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/io.h"
#include "base/ip.h"

/* After the C library's own header for these types. */
#include <linux/ipv6.h>

/* That of the host's name, in the container's /etc/hosts. */
#define SECOND_ADDRESS 0x7F000101

/* With AI_ADDRCONFIG, glibc looks up no address of a family unless the machine has one besides 127.0.0.1 and ::1. */
static void add_second_addresses(int ipv4)
{
    const struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(SECOND_ADDRESS) };
    struct ifreq alias = { .ifr_name = "lo:1" };
    struct in6_ifreq link_local = { .ifr6_addr.s6_addr = { 0xFE, 0x80, [15] = 1 },
                                    .ifr6_prefixlen = 128,
                                    .ifr6_ifindex = LOOPBACK_INDEX };
    auto_close int ipv6 = socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    memcpy(&alias.ifr_addr, &address, sizeof(address));
    ioctl(ipv4, SIOCSIFADDR, &alias);
    ioctl(ipv6, SIOCSIFADDR, &link_local);
}

/* A new namespace lets nobody have the sockets of `ping`. For another machine, the host's setting counts too. */
static void allow_ping(void)
{
    auto_close int range = open("/proc/sys/net/ipv4/ping_group_range", O_WRONLY | O_CLOEXEC);

    if (range >= 0)
        dprintf(range, "%u %u", getegid(), getegid());
}

int loopback_bring_up(void)
{
    auto_close int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct ifreq device = { .ifr_name = "lo", .ifr_flags = IFF_UP };

    if (fd < 0 || ioctl(fd, SIOCSIFFLAGS, &device) < 0)
        return last_error();
    add_second_addresses(fd);
    allow_ping();
    return 0;
}
