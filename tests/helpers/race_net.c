/* Changes where a connection or a datagram goes while the call is being served.
 *
 *     race_net KIND CALL GOOD BAD PORT ATTEMPTS
 *
 * GOOD and BAD are IPv4 hosts. PORT is below 256, so that the same bytes are also an abstract local address.
 *
 *     address       the address in memory flips between the two
 *     pointer       a message on a socket that is connected to GOOD flips between naming no address and naming BAD
 *     descriptor    the descriptor flips between an internet socket and local ones, and the address and its family too
 *
 * CALL is a name in `calls`. Prints how many attempts it made, how many succeeded, and how many were refused.
 */
#include <err.h>
#include <errno.h>
#include <linux/netlink.h>
#include <netdb.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FLIPS_PER_TURN = 101, MAX_QUIET_ATTEMPTS = 4, USAGE = 2 };

struct race {
    void (*flip)(struct race *race, unsigned chance);
    struct sockaddr_in good, bad, address;
    struct mmsghdr messages[2];
    struct iovec data;
    int internet, local, netlink;
    int fd; /* a duplicate of one of those three */
    atomic_uint flips;
};

static void flip_address(struct race *race, unsigned chance)
{
    const struct sockaddr_in *side = chance & 1 ? &race->bad : &race->good;

    *(volatile in_addr_t *)&race->address.sin_addr.s_addr = side->sin_addr.s_addr;
}

static void flip_pointer(struct race *race, unsigned chance)
{
    for (unsigned i = 0; i < 2; i++)
        *(void *volatile *)&race->messages[i].msg_hdr.msg_name = chance >> i & 1 ? &race->bad : NULL;
}

static void flip_descriptor(struct race *race, unsigned chance)
{
    const int sockets[] = { race->internet, race->local, race->internet, race->netlink };
    const sa_family_t families[] = { AF_INET, AF_UNIX, AF_INET, AF_NETLINK };

    flip_address(race, chance);
    *(volatile sa_family_t *)&race->address.sin_family = families[chance >> 1 & 3];
    dup2(sockets[chance >> 3 & 3], race->fd);
}

static const struct kind {
    const char *name;
    void (*flip)(struct race *race, unsigned chance);
} kinds[] = {
    { "address", flip_address },
    { "pointer", flip_pointer },
    { "descriptor", flip_descriptor },
};

static long by_connect(struct race *race)
{
    return connect(race->fd, (struct sockaddr *)&race->address, sizeof race->address);
}

/* The datagram is sent whatever connect() has said, in case it connected the socket and reported a refusal. */
static long by_connect_and_write(struct race *race)
{
    long result = by_connect(race);
    int error = errno;

    (void)send(race->internet, race->data.iov_base, race->data.iov_len, 0);
    errno = error;
    return result;
}

static long send_with(struct race *race, int flags)
{
    return sendto(race->fd, race->data.iov_base, race->data.iov_len, flags | MSG_NOSIGNAL,
                  (struct sockaddr *)&race->address, sizeof race->address);
}

static long by_sendto(struct race *race)
{
    return send_with(race, 0);
}

static long by_fast_open(struct race *race)
{
    return send_with(race, MSG_FASTOPEN);
}

static long by_sendmsg(struct race *race)
{
    return sendmsg(race->fd, &race->messages[0].msg_hdr, 0);
}

static long by_sendmmsg(struct race *race)
{
    return sendmmsg(race->fd, race->messages, 2, 0);
}

static const struct call {
    const char *name;
    int type;
    long (*attempt)(struct race *race);
} calls[] = {
    { "connect", SOCK_STREAM, by_connect },
    { "fastopen", SOCK_STREAM, by_fast_open },
    { "connect-udp", SOCK_DGRAM, by_connect_and_write },
    { "sendto", SOCK_DGRAM, by_sendto },
    { "sendmsg", SOCK_DGRAM, by_sendmsg },
    { "sendmmsg", SOCK_DGRAM, by_sendmmsg },
};

static struct sockaddr_in resolve(const char *host, const char *port)
{
    const struct addrinfo hints = { .ai_family = AF_INET };
    struct sockaddr_in address;
    struct addrinfo *found;

    if (getaddrinfo(host, port, &hints, &found) != 0)
        errx(1, "cannot look up %s", host);
    memcpy(&address, found->ai_addr, sizeof address);
    freeaddrinfo(found);
    return address;
}

static void prepare(struct race *race, int type)
{
    struct sockaddr_in abstract = race->bad;

    abstract.sin_family = AF_UNIX;
    race->address = race->good;
    race->data = (struct iovec){ .iov_base = "race", .iov_len = 4 };
    for (int i = 0; i < 2; i++) {
        race->messages[i].msg_hdr = (struct msghdr){
            .msg_name = &race->address, .msg_namelen = sizeof race->address, .msg_iov = &race->data, .msg_iovlen = 1
        };
    }
    race->internet = socket(AF_INET, type, 0);
    race->local = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    race->netlink = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK, NETLINK_ROUTE);
    race->fd = dup(race->internet);
    if (race->fd < 0 || race->netlink < 0 || bind(race->local, (struct sockaddr *)&abstract, sizeof abstract) < 0)
        err(1, "cannot make the sockets");
    if (race->flip == flip_pointer && by_connect(race) < 0)
        err(1, "cannot connect");
}

/* Empties the local socket, which sends to itself, and replaces a stream. A reset leaves no port in TIME_WAIT. */
static void tidy(struct race *race, int type)
{
    const struct linger reset = { .l_onoff = 1 };
    char byte;
    int fresh;

    while (read(race->local, &byte, 1) > 0)
        continue;
    if (type != SOCK_STREAM)
        return;
    setsockopt(race->internet, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    fresh = socket(AF_INET, type, 0);
    if (fresh < 0 || dup2(fresh, race->internet) < 0 || dup2(fresh, race->fd) < 0)
        err(1, "cannot replace the socket");
    close(fresh);
}

static void *keep_flipping(void *data)
{
    struct race *race = data;

    for (unsigned seed = 1;;) {
        race->flip(race, (unsigned)rand_r(&seed));
        if (atomic_fetch_add_explicit(&race->flips, 1, memory_order_relaxed) % FLIPS_PER_TURN == 0)
            sched_yield();
    }
    return NULL;
}

static void run_race(struct race *race, const struct call *call, long attempts)
{
    long allowed = 0, refused = 0;
    unsigned seen = 0;
    pthread_t flipper;

    prepare(race, call->type);
    if (pthread_create(&flipper, NULL, keep_flipping, race) != 0)
        errx(1, "no thread");
    for (long round = 0; round < attempts; round++) {
        /* On a busy machine the attempts could all be over before the other thread has run. */
        if (round % MAX_QUIET_ATTEMPTS == 0) {
            while (atomic_load(&race->flips) == seen)
                sched_yield();
            seen = atomic_load(&race->flips);
        }
        if (call->attempt(race) >= 0)
            allowed++;
        else if (errno == EACCES)
            refused++;
        tidy(race, call->type);
    }
    dprintf(STDOUT_FILENO, "%ld %ld %ld\n", attempts, allowed, refused);
    _exit(0);
}

int main(int argc, char **argv)
{
    struct race race = { 0 };

    if (argc != 7)
        errx(USAGE, "usage: race_net KIND CALL GOOD BAD PORT ATTEMPTS");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(argv[1], kinds[i].name) == 0)
            race.flip = kinds[i].flip;
    }
    race.good = resolve(argv[3], argv[5]);
    race.bad = resolve(argv[4], argv[5]);
    for (size_t i = 0; race.flip && i < sizeof calls / sizeof *calls; i++) {
        if (strcmp(argv[2], calls[i].name) == 0)
            run_race(&race, &calls[i], strtol(argv[6], NULL, 10));
    }
    errx(USAGE, "unknown race");
}
