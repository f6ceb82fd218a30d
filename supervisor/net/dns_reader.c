#include "supervisor/net/dns_reader.h"

#include <poll.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/debug.h"
#include "base/os/linux/proc.h"
#include "base/os/spawn_self.h"
#include "base/status.h"
#include "supervisor/net/dns_reader_main.h"
#include "supervisor/net/dns_wait.h"

/* A process that takes longer over one reply, its own start included, counts as hung. */
#define PATIENCE_MS 1000
#define MAX_ATTEMPTS 3
#define IDLE_SECONDS 5

void dns_reader_init(struct dns_reader *reader)
{
    *reader = (struct dns_reader){
        .idle_limit.tv_sec = IDLE_SECONDS,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .link = -1,
        .pidfd = -1,
        .starting = PTHREAD_MUTEX_INITIALIZER,
    };
}

/* Second best, as the child has the supervisor's memory. It takes no lock that another thread could have held. */
static int fork_reader(int link, pid_t *ret)
{
    pid_t pid = fork();

    if (pid < 0)
        return last_error();
    if (pid > 0) {
        *ret = pid;
        return 0;
    }
    if (dup2(link, STDIN_FILENO) < 0)
        _exit(STATUS_FAILURE);
    dns_reader_main();
}

static int spawn_reader(const struct dns_reader *reader, int link, pid_t *ret)
{
    char *argv[] = { "stile", "dns-reader", NULL }, *environment[] = { NULL };
    bool needs_loader = getauxval(AT_BASE) != 0;

    /* A library of the session's would run before the filter is there, with the supervisor's open network. */
    if (needs_loader && !reader->trusts_loader)
        return fork_reader(link, ret);
    return spawn_self(&(struct self_spawn){ .argv = argv, .environment = environment, .link = link }, ret);
}

static int spawn_and_identify(struct dns_reader *reader, int link)
{
    struct process_stat stat;
    pid_t pid = 0;
    int r = spawn_reader(reader, link, &pid);

    if (r < 0)
        return r;
    reader->process = (struct process_id){ .pid = pid };
    /* The better handle, as a /proc with `hidepid` does not show this process. */
    reader->pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
    if (process_stat(pid, &stat) == 0)
        reader->process.started = stat.started;
    return 0;
}

static int start_process(struct dns_reader *reader)
{
    auto_close int ours = -1, theirs = -1;
    int pair[2], r;

    if (reader->link >= 0)
        return 0;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
        return last_error();
    ours = pair[0];
    theirs = pair[1];
    if (setsockopt(theirs, SOL_SOCKET, SO_RCVTIMEO, &reader->idle_limit, sizeof(reader->idle_limit)) < 0)
        return last_error();
    pthread_mutex_lock(&reader->starting);
    r = spawn_and_identify(reader, theirs);
    pthread_mutex_unlock(&reader->starting);
    if (r < 0)
        return r;
    reader->link = take_fd(&ours);
    return 0;
}

int dns_reader_recognize(struct dns_reader *reader, struct process_id process)
{
    bool is_reader;

    if (pthread_mutex_trylock(&reader->starting) != 0)
        return -EAGAIN;
    is_reader = process.pid == reader->process.pid && process.started == reader->process.started;
    pthread_mutex_unlock(&reader->starting);
    return is_reader;
}

/* Another thread may have reaped it, so its number alone is never signalled. */
static bool kill_process(const struct dns_reader *reader)
{
    if (reader->pidfd >= 0 && syscall(SYS_pidfd_send_signal, reader->pidfd, SIGKILL, NULL, 0) == 0)
        return true;
    return process_signal(reader->process, SIGKILL) == 0;
}

static void stop_process(struct dns_reader *reader)
{
    siginfo_t info;

    if (kill_process(reader))
        waitid(P_PID, (id_t)reader->process.pid, &info, WEXITED | WNOWAIT);
    close_fd(&reader->link);
    close_fd(&reader->pidfd);
}

void dns_reader_prepare(struct dns_reader *reader)
{
    /* Whoever holds the lock starts one, or has one. A failure shows again when the reply is read. */
    if (pthread_mutex_trylock(&reader->lock) != 0)
        return;
    /* A hang-up: it has ended since the last reply. */
    if (poll(&(struct pollfd){ .fd = reader->link }, 1, 0) > 0)
        stop_process(reader);
    start_process(reader);
    pthread_mutex_unlock(&reader->lock);
}

/* A reply may have taken the process over. */
static bool is_plausible(const struct dns_reading *reading, uint16_t type, const struct buf *reply)
{
    const struct dns_addresses *addresses = &reading->addresses;
    HEADER header = dns_header(reply->data);

    if (reading->rcode == DNS_MALFORMED)
        return true;
    if (reading->rcode != header.rcode)
        return false;
    if (addresses->count > DNS_MAX_ADDRESSES || addresses->ttl > INT32_MAX)
        return false;
    if (reading->rcode != ns_r_noerror || (type != ns_t_a && type != ns_t_aaaa))
        return addresses->count == 0;
    for (size_t i = 0; i < addresses->count; i++)
        if (ip_is_v4(&addresses->items[i]) != (type == ns_t_a))
            return false;
    return true;
}

static int ask_process(int link, const struct dns_question *question, const struct buf *reply,
                       const struct wait_limit *limit, struct dns_reading *reading)
{
    struct iovec parts[] = { { (void *)question, sizeof(*question) }, { reply->data, reply->length } };
    struct wait_limit patience = dns_wait_at_most(limit, PATIENCE_MS);
    int r;

    if (sendmsg(link, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = COUNT(parts) }, MSG_DONTWAIT | MSG_NOSIGNAL) <
        0)
        return last_error();
    r = dns_wait_for(link, POLLIN, &patience);
    if (r < 0)
        return r;
    if (recv(link, reading, sizeof(*reading), MSG_DONTWAIT | MSG_TRUNC) != sizeof(*reading))
        return -EPIPE;
    if (!is_plausible(reading, question->type, reply))
        return -EPROTO;
    return 0;
}

static int read_once(struct dns_reader *reader, const struct dns_question *question, const struct buf *reply,
                     const struct wait_limit *limit, struct dns_reading *reading)
{
    int r = start_process(reader);

    if (r < 0)
        return r;
    r = ask_process(reader->link, question, reply, limit, reading);
    /* After a withdrawal too, or its late result would pass for the next one's. */
    if (r < 0)
        stop_process(reader);
    return r;
}

int dns_reader_read(struct dns_reader *reader, const struct dns_question *question, const struct buf *reply,
                    const struct wait_limit *limit, struct dns_reading *ret)
{
    if (reply->length < NS_HFIXEDSZ || reply->length > NS_MAXMSG)
        return -EBADMSG;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        struct dns_reading reading = { .rcode = DNS_MALFORMED };
        int r = dns_wait_for_lock(&reader->lock, limit);

        if (r < 0)
            return r;
        r = read_once(reader, question, reply, limit, &reading);
        pthread_mutex_unlock(&reader->lock);
        if (r == 0 && reading.rcode == DNS_MALFORMED)
            return -EBADMSG;
        if (r == 0) {
            *ret = reading;
            return 0;
        }
        log_debug("the DNS reader gave no result for %s: %s", question->name, strerror(-r));
        r = dns_wait_status(limit);
        if (r < 0)
            return r;
    }
    return -EIO;
}

bool dns_reader_rest(struct dns_reader *reader)
{
    bool had_one;

    pthread_mutex_lock(&reader->lock);
    had_one = reader->link >= 0;
    if (had_one)
        stop_process(reader);
    pthread_mutex_unlock(&reader->lock);
    return had_one;
}
