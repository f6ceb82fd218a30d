#include "supervisor/run/linux/own_process.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include "base/io.h"
#include "supervisor/live/linux/live_runs.h"

int watch_signals(void)
{
    static const int watched[] = { SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT, STOP_SIGNAL };
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < COUNT(watched); i++)
        sigaddset(&set, watched[i]);
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

void raise_descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

void release_streams(void)
{
    auto_close int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    auto_strv names = { 0 };

    list_folder_at(AT_FDCWD, "/proc/self/fd", &names);
    for (size_t i = 0; i < names.count; i++) {
        int fd = (int)strtol(names.items[i], NULL, 10);

        if (fcntl(fd, F_GETFD) == 0 && dup3(null, fd, O_CLOEXEC) < 0)
            close(fd);
    }
}
