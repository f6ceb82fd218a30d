#include "supervisor/net/interceptor.h"

#include <arpa/nameser.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <sys/random.h>

#include "base/os/thread.h"
#include "base/text.h"

#define LOOPBACK_NET 0x7F000000U
/* 127.0.0.0/16 is left to the system's own servers, and 127.255.0.0/16 has the broadcast address. */
#define FIRST_TOKEN 0x010000U
#define TOKENS 0xFE0000U
#define MAX_CLIENTS 32768

#define MAX_QUERY 1024
#define IDLE_SECONDS 30
#define RECEIVE_BUFFER (1 << 20)
#define SHORTAGE_MS 10

static const int max_threads[INTERCEPTED_KINDS] = { [INTERCEPTED_NAME_SERVER] = 512, [INTERCEPTED_PROXY] = 4096 };

/* One datagram, or one connection. */
struct job {
    struct interceptor *interceptor;
    struct intercepted client;
    int fd; /* of the connection, or -1 */
    struct sockaddr_in from;
    struct in_addr to;
    struct buf query;
};

union packet_info {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(struct in_pktinfo))];
};

void interceptor_init(struct interceptor *interceptor, const struct interceptor_handlers *handlers)
{
    *interceptor = (struct interceptor){ .handlers = *handlers, .lock = PTHREAD_MUTEX_INITIALIZER };
}

static void answer_datagram(const struct job *job)
{
    const struct interceptor_handlers *handlers = &job->interceptor->handlers;
    union packet_info control = { .header = { CMSG_LEN(sizeof(struct in_pktinfo)), IPPROTO_IP, IP_PKTINFO } };
    struct sockaddr_in client = job->from;
    auto_buf reply = { 0 };

    handlers->answer_query(handlers->context, &job->client, &job->query, NS_PACKETSZ, &reply);
    if (!reply.length || reply.failed)
        return;
    *(struct in_pktinfo *)CMSG_DATA(&control.header) = (struct in_pktinfo){ .ipi_spec_dst = job->to };
    sendmsg(job->interceptor->datagrams.fd,
            &(struct msghdr){ .msg_name = &client,
                              .msg_namelen = sizeof(client),
                              .msg_iov = &(struct iovec){ reply.data, reply.length },
                              .msg_iovlen = 1,
                              .msg_control = &control,
                              .msg_controllen = sizeof(control) },
            MSG_DONTWAIT);
}

static bool receive_exactly(int fd, void *bytes, size_t length)
{
    return recv(fd, bytes, length, MSG_WAITALL) == (ssize_t)length;
}

/* Over TCP, each message follows its length. */
static bool answer_next_query(const struct job *job)
{
    const struct interceptor_handlers *handlers = &job->interceptor->handlers;
    auto_buf query = { 0 }, reply = { 0 };
    struct iovec pieces[2];
    uint16_t length;

    if (!receive_exactly(job->fd, &length, sizeof(length)) || ntohs(length) > MAX_QUERY)
        return false;
    if (!buf_reserve(&query, ntohs(length)) || !receive_exactly(job->fd, query.data, ntohs(length)))
        return false;
    query.length = ntohs(length);
    handlers->answer_query(handlers->context, &job->client, &query, NS_MAXMSG, &reply);
    if (!reply.length || reply.failed)
        return false;
    length = htons((uint16_t)reply.length);
    pieces[0] = (struct iovec){ &length, sizeof(length) };
    pieces[1] = (struct iovec){ reply.data, reply.length };
    return sendmsg(job->fd, &(struct msghdr){ .msg_iov = pieces, .msg_iovlen = COUNT(pieces) }, MSG_NOSIGNAL) ==
           (ssize_t)(sizeof(length) + reply.length);
}

static void answer_connection(const struct job *job)
{
    const struct timeval idle = { .tv_sec = IDLE_SECONDS };

    setsockopt(job->fd, SOL_SOCKET, SO_RCVTIMEO, &idle, sizeof(idle));
    setsockopt(job->fd, SOL_SOCKET, SO_SNDTIMEO, &idle, sizeof(idle));
    setsockopt(job->fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    while (answer_next_query(job))
        ;
}

static void job_free(struct job **job)
{
    if (!*job)
        return;
    close_fd(&(*job)->fd);
    buf_free(&(*job)->query);
    free(*job);
}

static void *do_job(void *argument)
{
    CLEANUP(job_free) struct job *job = argument;
    struct interceptor *interceptor = job->interceptor;

    if (job->client.kind == INTERCEPTED_PROXY)
        interceptor->handlers.serve_proxy_client(interceptor->handlers.context, &job->client, job->fd);
    else if (job->fd >= 0)
        answer_connection(job);
    else
        answer_datagram(job);
    interceptor->threads[job->client.kind]--;
    return NULL;
}

static bool find_client(struct interceptor *interceptor, struct in_addr to, struct intercepted *ret)
{
    const struct intercepted *client;

    pthread_mutex_lock(&interceptor->lock);
    client = number_map_find_record(&interceptor->clients, ntohl(to.s_addr) - LOOPBACK_NET);
    if (client)
        *ret = *client;
    pthread_mutex_unlock(&interceptor->lock);
    return client;
}

/* What comes to an address that was given to nobody is dropped, and so is what is too much. */
static void start_job(struct job **job)
{
    struct interceptor *interceptor = (*job)->interceptor;
    enum intercepted_kind kind;

    if (!find_client(interceptor, (*job)->to, &(*job)->client))
        return;
    kind = (*job)->client.kind;
    if (kind == INTERCEPTED_PROXY && (*job)->fd < 0)
        return;
    if (++interceptor->threads[kind] <= max_threads[kind] && start_thread(do_job, *job) == 0)
        *job = NULL;
    else
        interceptor->threads[kind]--;
}

static int take_datagram(struct job *job)
{
    union packet_info control = { 0 };
    char bytes[MAX_QUERY];
    struct msghdr message = { .msg_name = &job->from,
                              .msg_namelen = sizeof(job->from),
                              .msg_iov = &(struct iovec){ bytes, sizeof(bytes) },
                              .msg_iovlen = 1,
                              .msg_control = &control,
                              .msg_controllen = sizeof(control) };
    int length = or_errno(recvmsg(job->interceptor->datagrams.fd, &message, 0));

    if (length < 0)
        return length;
    job->to = ((const struct in_pktinfo *)CMSG_DATA(&control.header))->ipi_addr;
    buf_add(&job->query, bytes, (size_t)length);
    return buf_status(&job->query);
}

static int take_connection(struct job *job)
{
    struct sockaddr_in own = { 0 };

    job->fd = accept4(job->interceptor->streams.fd, NULL, NULL, SOCK_CLOEXEC);
    if (job->fd < 0 || getsockname(job->fd, (struct sockaddr *)&own, &(socklen_t){ sizeof(own) }) < 0)
        return last_error();
    job->to = own.sin_addr;
    return 0;
}

_Noreturn static void take_jobs(struct interceptor *interceptor, int (*take)(struct job *job))
{
    for (;;) {
        CLEANUP(job_free) struct job *job = malloc(sizeof(*job));

        if (job)
            *job = (struct job){ .interceptor = interceptor, .fd = -1 };
        if (job && take(job) == 0)
            start_job(&job);
        else
            poll(NULL, 0, SHORTAGE_MS);
    }
}

static void *take_datagrams(void *interceptor)
{
    take_jobs(interceptor, take_datagram);
}

static void *take_connections(void *interceptor)
{
    take_jobs(interceptor, take_connection);
}

static int open_port(struct interceptor *interceptor, bool is_datagram, struct own_port *port)
{
    auto_close int fd = socket(AF_INET, (is_datagram ? SOCK_DGRAM : SOCK_STREAM) | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = { .sin_family = AF_INET };
    int r;

    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_BINDTOIFINDEX, &(int){ LOOPBACK_INDEX }, sizeof(int)) < 0 ||
        bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 ||
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) }) < 0)
        return last_error();
    if (is_datagram) {
        setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){ RECEIVE_BUFFER }, sizeof(int));
        r = or_errno(setsockopt(fd, IPPROTO_IP, IP_PKTINFO, &(int){ 1 }, sizeof(int)));
    } else {
        r = or_errno(listen(fd, SOMAXCONN));
    }
    if (r < 0)
        return r;
    port->fd = fd;
    r = start_thread(is_datagram ? take_datagrams : take_connections, interceptor);
    if (r < 0)
        return r;
    take_fd(&fd);
    port->number = ntohs(address.sin_port);
    return 0;
}

static bool is_same_client(const struct intercepted *a, const struct intercepted *b)
{
    return a->kind == b->kind && a->pid == b->pid && endpoint_equal(&a->server, &b->server);
}

static void forget_ended_clients(struct number_map *clients)
{
    auto_number_map old = *clients;

    *clients = (struct number_map){ 0 };
    for (size_t i = 0; i < old.capacity; i++) {
        auto_free struct intercepted *client = number_map_record_at(&old, i);
        uint64_t *slot = NULL;

        if (client && clients->count < MAX_CLIENTS / 2 && (kill(client->pid, 0) == 0 || errno == EPERM))
            slot = number_map_add(clients, old.slots[i].key);
        if (slot)
            *slot = (uintptr_t)take_pointer(&client);
    }
}

/* The secret keeps other programs of this machine from guessing an address that is served. */
static int give_token(struct interceptor *interceptor, const struct intercepted *client)
{
    uint64_t hash;

    if (!interceptor->secret && getrandom(&interceptor->secret, sizeof(interceptor->secret), 0) < 0)
        return last_error();
    if (interceptor->clients.count >= MAX_CLIENTS)
        forget_ended_clients(&interceptor->clients);
    hash = hash_bytes(interceptor->secret + (uint64_t)client->pid, &client->server.ip, sizeof(client->server.ip));
    for (;; hash++) {
        uint32_t token = FIRST_TOKEN + (uint32_t)(hash % TOKENS);
        struct intercepted *known = number_map_add_record(&interceptor->clients, token, sizeof(*known));

        if (!known)
            return -ENOMEM;
        if (!known->pid || is_same_client(known, client)) {
            *known = *client;
            return (int)token;
        }
    }
}

int interceptor_route(struct interceptor *interceptor, const struct intercepted *client, bool is_datagram,
                      struct endpoint *ret)
{
    struct own_port *port = is_datagram ? &interceptor->datagrams : &interceptor->streams;
    int r = 0;

    pthread_mutex_lock(&interceptor->lock);
    if (!port->number)
        r = open_port(interceptor, is_datagram, port);
    if (r == 0)
        r = give_token(interceptor, client);
    pthread_mutex_unlock(&interceptor->lock);
    if (r < 0)
        return r;
    *ret = (struct endpoint){ .ip = ip_from_v4(LOOPBACK_NET + (uint32_t)r), .port = port->number };
    return 0;
}
