/* Puts the broker under load, in the working directory, and checks the result of each call.
 *
 *     load threads COUNT ROUNDS GUARDED     threads make, move and remove files, and try to write GUARDED
 *     load scarce COUNT ROUNDS GUARDED      the same, but a call may fail for want of descriptors or space
 *     load restarted COUNT ROUNDS GUARDED   the same under a storm of signals, whose handler has SA_RESTART
 *     load interrupted COUNT SIGNALS GUARDED the same until a handler that lacks it has run SIGNALS times
 *     load killed COUNT ROUNDS GUARDED      starts COUNT busy processes and ends them in mid-call, ROUNDS times
 *     load denials COUNT ROUNDS FOLDER      threads try to make files in FOLDER, each by a new name
 *
 * Prints the number of calls, of signals, and of calls that failed in a way that is let pass.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_THREADS = 4096, STACK = 256 * 1024, NAME_SIZE = 64, USAGE = 2 };

struct load {
    const struct kind *kind;
    long count, rounds;
    const char *guarded;
    pthread_t threads[MAX_THREADS];
    pthread_barrier_t start;
    atomic_long serial, calls, excused, finished;
    atomic_bool enough;
};

struct kind {
    const char *name;
    void (*run)(struct load *load);
    void *(*work)(void *load);
    int excuses[4];
};

static atomic_long signals_handled;

static bool is_excused(struct load *load, long result)
{
    load->calls++;
    for (const int *excuse = load->kind->excuses; result < 0 && *excuse; excuse++) {
        if (errno == *excuse) {
            load->excused++;
            return true;
        }
    }
    return false;
}

/* Yields whether the call went as expected: -1 with the `expected` errno, or for 0 a success. */
#define CALL(load, expected, call)                                \
    ({                                                            \
        long result_;                                             \
        bool excused_;                                            \
        do                                                        \
            excused_ = is_excused(load, result_ = (call));        \
        while (excused_ && errno == EINTR);                       \
        if (!excused_ && (result_ < 0 ? errno : 0) != (expected)) \
            err(1, "%s gave %ld", #call, result_);                \
        !excused_;                                                \
    })

/* A call that was lost, or made twice, fails the one after it. A descriptor for another thread's file shows too. */
static bool do_round(struct load *load, const char *folder, const char *kept)
{
    char file[2 * NAME_SIZE], found[NAME_SIZE] = "";
    size_t length = strlen(kept);
    bool written;
    int fd;

    snprintf(file, sizeof file, "%s/file", folder);
    CALL(load, EROFS, open(load->guarded, O_WRONLY | O_TRUNC));
    if (!CALL(load, 0, mkdir(folder, 0755)) || !CALL(load, 0, fd = open(file, O_WRONLY | O_CREAT | O_EXCL, 0600)))
        return false;
    written = CALL(load, 0, write(fd, kept, length)) && CALL(load, 0, fchmod(fd, 0640));
    close(fd);
    CALL(load, EROFS, rename(file, load->guarded));
    if (!written || !CALL(load, 0, rename(file, kept)) || !CALL(load, 0, rmdir(folder)) ||
        !CALL(load, 0, fd = open(kept, O_RDWR)))
        return false;
    if (read(fd, found, sizeof found - 1) < 0 || strcmp(found, kept) != 0)
        errx(1, "%s holds '%s'", kept, found);
    close(fd);
    return true;
}

/* Leaves a file that holds its own name. */
static void *write_files(void *data)
{
    struct load *load = data;
    char folder[NAME_SIZE], kept[NAME_SIZE];
    long id = load->serial++;

    snprintf(kept, sizeof kept, "kept-%d-%ld", getpid(), id);
    pthread_barrier_wait(&load->start);
    for (long round = 0, failures = 0; round == 0 || (round < load->rounds && !load->enough); round++) {
        snprintf(folder, sizeof folder, "work-%d-%ld-%ld", getpid(), id, failures);
        failures += !do_round(load, folder, kept);
    }
    load->finished++;
    return NULL;
}

static void *be_refused(void *data)
{
    struct load *load = data;
    char path[PATH_MAX];

    pthread_barrier_wait(&load->start);
    for (long round = 0; round < load->rounds; round++) {
        snprintf(path, sizeof path, "%s/new-%ld", load->guarded, load->serial++);
        CALL(load, EROFS, open(path, O_WRONLY | O_CREAT, 0644));
    }
    return NULL;
}

static void start_threads(struct load *load, long count)
{
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK);
    pthread_barrier_init(&load->start, NULL, (unsigned)count);
    for (long i = 0; i < count; i++)
        if (pthread_create(&load->threads[i], &attributes, load->kind->work, load) != 0)
            errx(1, "no thread");
}

static void join_threads(const struct load *load)
{
    for (long i = 0; i < load->count; i++)
        pthread_join(load->threads[i], NULL);
}

static void run_plainly(struct load *load)
{
    start_threads(load, load->count);
    join_threads(load);
}

static void count_signal(int number)
{
    (void)number;
    signals_handled++;
}

static void handle(int number, int flags)
{
    struct sigaction action = { .sa_flags = flags };

    action.sa_handler = count_signal;
    sigaction(number, &action, NULL);
}

/* Signals go to each thread and to the process, which a child also stops and continues. */
static void run_in_storm(struct load *load)
{
    pid_t self = getpid(), stopper;
    char byte;
    int over[2];

    handle(SIGUSR1, SA_RESTART);
    handle(SIGUSR2, SA_RESTART);
    if (pipe2(over, O_NONBLOCK) < 0 || (stopper = fork()) < 0)
        err(1, "fork");
    if (stopper == 0) {
        for (close(over[1]); read(over[0], &byte, 1) < 0; usleep(3000)) {
            kill(self, SIGSTOP);
            usleep(200);
            kill(self, SIGCONT);
        }
        _exit(0);
    }
    start_threads(load, load->count);
    for (long i = 0; load->finished < load->count; i++) {
        pthread_kill(load->threads[i % load->count], SIGUSR1);
        kill(self, SIGUSR2);
        usleep(20);
    }
    join_threads(load);
    close(over[1]);
    waitpid(stopper, NULL, 0);
}

/* Signals come from a timer, for the process, and from this thread for each of the others. */
static void run_until_interrupted(struct load *load)
{
    long wanted = load->rounds;
    sigset_t alarm;

    load->rounds = LONG_MAX;
    handle(SIGALRM, 0);
    handle(SIGUSR1, 0);
    start_threads(load, load->count);
    /* This thread makes no calls, and would take every signal. */
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 1000 }, { 0, 1000 } }, NULL);
    for (long i = 0; signals_handled < wanted; i++) {
        pthread_kill(load->threads[i % load->count], SIGUSR1);
        usleep(50);
    }
    load->enough = true;
    join_threads(load);
}

/* By `way`, it waits to be killed, waits in an open that never ends, exits, or execs: the last two end its threads. */
static _Noreturn void be_victim(struct load *load, long way, useconds_t life)
{
    load->rounds = LONG_MAX;
    start_threads(load, 2);
    if (way == 0)
        pause();
    if (way == 1)
        err(1, "the FIFO opened as %d", open("fifo", O_WRONLY));
    usleep(life);
    if (way == 2)
        _exit(0);
    execl("/bin/true", "true", NULL);
    err(1, "exec");
}

static void run_and_kill(struct load *load)
{
    pid_t victims[MAX_THREADS];
    int status;

    CALL(load, 0, mkfifo("fifo", 0600));
    for (long round = 0; round < load->rounds; round++) {
        useconds_t life = (useconds_t)(round * 137 % 3000);

        for (long i = 0; i < load->count; i++) {
            victims[i] = fork();
            if (victims[i] < 0)
                err(1, "fork");
            if (victims[i] == 0)
                be_victim(load, i % 4, life);
        }
        usleep(life);
        for (long i = 0; i < load->count; i++)
            if (i % 4 < 2)
                kill(victims[i], SIGKILL);
        for (long i = 0; i < load->count; i++)
            if (waitpid(victims[i], &status, 0) < 0 || status != (i % 4 < 2 ? SIGKILL : 0))
                errx(1, "a victim of kind %ld ended with status %#x", i % 4, status);
    }
}

static const struct kind kinds[] = {
    { "threads", run_plainly, write_files },    { "scarce", run_plainly, write_files, { EMFILE, ENOSPC } },
    { "restarted", run_in_storm, write_files }, { "interrupted", run_until_interrupted, write_files, { EINTR } },
    { "killed", run_and_kill, write_files },    { "denials", run_plainly, be_refused },
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 5 && i < sizeof kinds / sizeof *kinds; i++) {
        struct load load = { &kinds[i], strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10), argv[4] };

        if (strcmp(argv[1], kinds[i].name) == 0 && load.count > 0 && load.count <= MAX_THREADS) {
            load.kind->run(&load);
            printf("%ld %ld %ld\n", (long)load.calls, (long)signals_handled, (long)load.excused);
            return 0;
        }
    }
    errx(USAGE, "usage: load KIND COUNT ROUNDS PATH");
}
