/* The functions of libc.h. They are plain POSIX, so the tests' build of the Seatbelt back end runs them on Linux. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "base/io.h"

void *memrchr(const void *bytes, int wanted, size_t length)
{
    for (const unsigned char *at = (const unsigned char *)bytes + length; at != bytes;)
        if (*--at == (unsigned char)wanted)
            return (void *)at;
    return NULL;
}

/* The limit on descriptors may be in the billions, so the open ones are listed. */
void closefrom(int first)
{
    auto_strv names = { 0 };

    list_folder_at(AT_FDCWD, "/dev/fd", &names);
    for (size_t i = 0; i < names.count; i++) {
        long fd = strtol(names.items[i], NULL, 10);

        if (fd >= first)
            close((int)fd);
    }
}

int pthread_mutex_timedlock(pthread_mutex_t *lock, const struct timespec *until)
{
    int r;

    while ((r = pthread_mutex_trylock(lock)) == EBUSY) {
        struct timespec now;

        clock_gettime(CLOCK_REALTIME, &now);
        if (now.tv_sec > until->tv_sec || (now.tv_sec == until->tv_sec && now.tv_nsec >= until->tv_nsec))
            return ETIMEDOUT;
        poll(NULL, 0, 1);
    }
    return r;
}

int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    sigset_t pending;
    int taken;

    if (info || timeout->tv_sec || timeout->tv_nsec) {
        errno = EINVAL;
        return -1;
    }
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(set, number) == 1 && sigismember(&pending, number) == 1 && sigwait(set, &taken) == 0)
            return taken;
    errno = EAGAIN;
    return -1;
}
