/* Calls listen() on a descriptor that another thread flips between a local socket and a TCP one.
 *
 *     race_listen ATTEMPTS
 *
 * Prints how often the TCP socket stayed idle, listened on one device, and listened on all.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FLIPS_PER_TURN = 101, USAGE = 2 };
enum outcome { IDLE, TIED, OPEN, OUTCOMES };

struct race {
    int local, internet;
    int fd; /* a duplicate of one of those */
    atomic_uint flips;
};

static void *keep_flipping(void *data)
{
    struct race *race = data;

    for (unsigned seed = 1;;) {
        dup2(rand_r(&seed) & 1 ? race->local : race->internet, race->fd);
        if (atomic_fetch_add(&race->flips, 1) % FLIPS_PER_TURN == 0)
            sched_yield();
    }
    return NULL;
}

static int option_of(int fd, int option)
{
    int value = 0;

    if (getsockopt(fd, SOL_SOCKET, option, &value, &(socklen_t){ sizeof value }) < 0)
        err(1, "cannot read an option");
    return value;
}

static void renew(int fd, int family)
{
    const struct sockaddr any_name = { .sa_family = AF_UNIX };
    int fresh = socket(family, SOCK_STREAM, 0);

    if (fresh < 0 || (family == AF_UNIX && bind(fresh, &any_name, sizeof any_name.sa_family) < 0) ||
        dup2(fresh, fd) < 0)
        err(1, "cannot make a socket");
    close(fresh);
}

/* A local socket that listens already may take another way through the sandbox, so each is used a few times. */
static enum outcome attempt(struct race *race, long round)
{
    unsigned seen;

    if (round % 4 == 0)
        renew(race->local, AF_UNIX);
    renew(race->internet, AF_INET);
    seen = atomic_load(&race->flips);
    while (atomic_load(&race->flips) == seen)
        sched_yield();
    (void)listen(race->fd, 1);
    if (!option_of(race->internet, SO_ACCEPTCONN))
        return IDLE;
    return option_of(race->internet, SO_BINDTOIFINDEX) ? TIED : OPEN;
}

int main(int argc, char **argv)
{
    struct race race = { .local = dup(STDERR_FILENO), .internet = dup(STDERR_FILENO), .fd = dup(STDERR_FILENO) };
    long counts[OUTCOMES] = { 0 }, attempts;
    pthread_t flipper;

    if (argc != 2)
        errx(USAGE, "usage: race_listen ATTEMPTS");
    attempts = strtol(argv[1], NULL, 10);
    if (pthread_create(&flipper, NULL, keep_flipping, &race) != 0)
        errx(1, "no thread");
    for (long round = 0; round < attempts; round++)
        counts[attempt(&race, round)]++;
    dprintf(STDOUT_FILENO, "%ld %ld %ld\n", counts[IDLE], counts[TIED], counts[OPEN]);
    _exit(0);
}
