#include "policy/settings/limits.h"

/* A cgroup can bound only threads and processes together. This leaves room for a JVM on a large machine. */
#define BASE_THREADS 1024
#define THREADS_PER_PROCESS 32

struct limits limits_of(const struct settings *settings)
{
    struct limits limits = { .memory = (uint64_t)settings->max_memory, .processes = (uint64_t)settings->max_processes };

    if (limits.processes)
        limits.threads = BASE_THREADS + THREADS_PER_PROCESS * limits.processes;
    return limits;
}

const char *limit_name(enum limit limit)
{
    static const char *const names[] = {
        [LIMIT_MEMORY] = "memory", [LIMIT_PROCESSES] = "processes", [LIMIT_THREADS] = "processes"
    };

    return names[limit];
}
