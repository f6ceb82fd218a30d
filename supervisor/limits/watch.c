#include "supervisor/limits/watch.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/debug.h"
#include "base/io.h"
#include "base/os/thread.h"
#include "base/output.h"
#include "supervisor/limits/usage.h"

#define SHORTEST_PAUSE_MS 5
#define LONGEST_PAUSE_MS 100

/* The growth that a pause allows for. */
#define BYTES_PER_MS (4 << 20)
#define PROCESSES_PER_MS 2

/* A pause is so many times as long as its sample took, up to a bound. Likewise between routine measurements. */
#define PAUSE_PER_COST 4
#define LONGEST_COSTLY_PAUSE_MS 250
#define MEASUREMENT_PAUSE_PER_COST 20
#define LONGEST_MEASUREMENT_PAUSE_MS 2000

#define MAX_FAILED_SAMPLES 20
#define MAX_STOPPING_PASSES 100

/* For the user's other programs to grow into while the run lasts. */
#define SPARE_TASKS 8192

struct sample {
    enum limit passed;
    int64_t pause; /* until a limit could be reached, in milliseconds */
};

/* Not the clock's, which a busy machine would stretch. */
static int64_t thread_time_us(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void judge_processes(const struct limits *limits, const struct usage *usage, struct sample *sample)
{
    if (usage->processes > limits->processes)
        sample->passed = LIMIT_PROCESSES;
    else if (usage->threads > limits->threads)
        sample->passed = LIMIT_THREADS;
    else
        sample->pause = SMALLER(sample->pause, (int64_t)(limits->processes - usage->processes) / PROCESSES_PER_MS);
}

static int measure_memory(struct limit_watch *watch)
{
    int64_t start = thread_time_us(), pause;
    int r = usage_measure_memory(&watch->census.members, &watch->memory.likely);

    if (r < 0)
        return r;
    pause = (thread_time_us() - start) * MEASUREMENT_PAUSE_PER_COST / 1000;
    watch->memory.due = now_ms() + SMALLER(pause, LONGEST_MEASUREMENT_PAUSE_MS);
    return 0;
}

/* Only a measurement or the lower bound ends a run, never a guess. */
static int judge_memory(struct limit_watch *watch, const struct usage *usage, struct sample *sample)
{
    uint64_t limit = watch->limits.memory;

    if (usage->most_bytes > watch->memory.most)
        watch->memory.likely += usage->most_bytes - watch->memory.most;
    watch->memory.most = usage->most_bytes;
    if (usage->most_bytes <= limit) {
        watch->memory.likely = usage->most_bytes;
    } else if (usage->least_bytes > limit) {
        watch->memory.likely = usage->least_bytes;
    } else if (watch->memory.likely > limit || ms_until(watch->memory.due) == 0) {
        int r = measure_memory(watch);

        if (r < 0)
            return r;
    }
    if (watch->memory.likely > limit)
        sample->passed = LIMIT_MEMORY;
    else if (!watch->is_in_cgroup)
        sample->pause = SMALLER(sample->pause, (int64_t)((limit - watch->memory.likely) / BYTES_PER_MS));
    return 0;
}

static int take_sample(struct limit_watch *watch, struct sample *sample)
{
    struct usage usage;
    int r;

    sample->passed = cgroup_limit_hit(watch->cgroup);
    /* That is quick enough to see processes that do not outlast a census. */
    if (watch->limits.processes && cgroup_has_more_processes(watch->cgroup, watch->limits.processes))
        sample->passed = LIMIT_PROCESSES;
    if (sample->passed)
        return 0;
    r = census_take(&watch->census, 0);
    if (r < 0)
        return r;
    r = usage_estimate(&watch->census.members, &usage);
    if (r < 0)
        return r;
    if (watch->limits.processes)
        judge_processes(&watch->limits, &usage, sample);
    if (sample->passed || !watch->limits.memory)
        return 0;
    return judge_memory(watch, &usage, sample);
}

/* All are stopped first. A killed process would make room for another, and a script would go on to its next line. */
static void halt_tree(struct limit_watch *watch)
{
    cgroup_kill(watch->cgroup);
    /* For the first process of a PID namespace, this is all the others at once. */
    if (getpid() == 1)
        kill(-1, SIGKILL);
    for (int pass = 0; pass < MAX_STOPPING_PASSES; pass++) {
        census_take(&watch->census, SIGSTOP);
        if (!watch->census.newcomers)
            break;
    }
    census_take(&watch->census, SIGKILL);
}

static void enforce(struct limit_watch *watch, enum limit passed)
{
    pthread_mutex_lock(&watch->halting);
    watch->passed = passed;
    halt_tree(watch);
    pthread_mutex_unlock(&watch->halting);
    kill(getpid(), SIGCHLD);
}

static void give_up(int code)
{
    log_notice("the command is ended, as its limits can no longer be kept: %s", strerror(-code));
    kill(getpid(), SIGTERM);
}

static void *keep_watch(void *context)
{
    struct limit_watch *watch = context;
    int64_t pause = SHORTEST_PAUSE_MS;

    prctl(PR_SET_NAME, "stile-limits", 0, 0, 0);
    for (int failures = 0;;) {
        struct sample sample = { .pause = LONGEST_PAUSE_MS };
        int64_t start;
        int r;

        poll(NULL, 0, (int)pause);
        start = thread_time_us();
        r = take_sample(watch, &sample);
        if (sample.passed) {
            enforce(watch, sample.passed);
            return NULL;
        }
        if (r == 0) {
            failures = 0;
        } else if (++failures == MAX_FAILED_SAMPLES) {
            give_up(r);
            return NULL;
        }
        pause = SMALLER((thread_time_us() - start) * PAUSE_PER_COST / 1000, LONGEST_COSTLY_PAUSE_MS);
        pause = LARGER(pause, LARGER(sample.pause, SHORTEST_PAUSE_MS));
    }
}

int limit_watch_open(struct limit_watch *watch, const struct limits *limits, const struct cgroup *cgroup,
                     bool is_sandboxed, struct error *error)
{
    int r = census_open(&watch->census, is_sandboxed);

    if (r < 0)
        return fail_with_cause(error, r, "cannot keep the limits, as /proc does not show this run's processes");
    watch->gate = eventfd(0, EFD_CLOEXEC);
    if (watch->gate < 0)
        return fail_with_cause(error, last_error(), "cannot keep the limits");
    pthread_mutex_init(&watch->halting, NULL);
    watch->limits = *limits;
    watch->cgroup = cgroup;
    return 0;
}

static uint64_t count_machines_tasks(void)
{
    auto_buf load = { 0 };
    const char *slash;

    read_file_at(AT_FDCWD, "/proc/loadavg", 256, &load);
    slash = strchr(buf_text(&load), '/');
    if (!slash)
        return 0;
    return strtoull(slash + 1, NULL, 10);
}

/* RLIMIT_NPROC counts all of the user's tasks, so it cannot be the limit. It bounds a fork loop between two samples. */
static void bound_forks(const struct limits *limits, pid_t command)
{
    uint64_t present = count_machines_tasks(), bound = present + limits->threads + SPARE_TASKS;
    struct rlimit given;

    if (present && prlimit(command, RLIMIT_NPROC, NULL, &given) == 0)
        prlimit(command, RLIMIT_NPROC,
                &(struct rlimit){ SMALLER(given.rlim_cur, bound), SMALLER(given.rlim_max, bound) }, NULL);
}

int limit_watch_start(struct limit_watch *watch, pid_t command, struct dns_reader *dns_reader, struct error *error)
{
    int r = cgroup_add(watch->cgroup, command);

    watch->census.dns_reader = dns_reader;
    watch->is_in_cgroup = r == 0;
    if (r < 0 && watch->cgroup->folder >= 0)
        log_debug("limits: cannot move the command into its cgroup: %s", strerror(-r));
    if (!watch->is_in_cgroup && watch->limits.processes)
        bound_forks(&watch->limits, command);
    r = start_thread(keep_watch, watch);
    if (r == 0)
        r = or_errno(eventfd_write(watch->gate, 1));
    if (r < 0)
        return fail_with_cause(error, r, "cannot keep the limits");
    return 0;
}

enum limit limit_watch_check(struct limit_watch *watch, bool has_ended)
{
    enum limit passed = watch->passed;

    if (passed) {
        pthread_mutex_lock(&watch->halting);
        pthread_mutex_unlock(&watch->halting);
        return passed;
    }
    if (!has_ended || !watch->is_in_cgroup)
        return LIMIT_NONE;
    passed = cgroup_limit_hit(watch->cgroup);
    if (passed)
        cgroup_kill(watch->cgroup);
    return passed;
}
