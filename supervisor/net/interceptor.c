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
#define FIRST_IPV6_TOKEN 0x1000000U
#define MAX_CLIENTS 32768

#define MAX_QUERY 1024
#define IDLE_SECONDS 30
#define RECEIVE_BUFFER (1 << 20)
#define SHORTAGE_MS 10

static const struct ip_address ipv6_loopback = { .bytes[15] = 1 };
static const int max_threads[INTERCEPTED_KINDS] = { [INTERCEPTED_NAME_SERVER] = 512, [INTERCEPTED_PROXY] = 4096 };

/* One datagram, or one connection. */
struct job {
    const struct own_port *port;
    struct intercepted client;
    int fd; /* of the connection, or -1 */
    struct sockaddr_storage from;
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
    const struct interceptor_handlers *handlers = &job->port->interceptor->handlers;
    union packet_info control = { .header = { CMSG_LEN(sizeof(struct in_pktinfo)), IPPROTO_IP, IP_PKTINFO } };
    struct sockaddr_storage client = job->from;
    auto_buf reply = { 0 };

    handlers->answer_query(handlers->context, &job->client, &job->query, NS_PACKETSZ, &reply);
    if (!reply.length || reply.failed)
        return;
    *(struct in_pktinfo *)CMSG_DATA(&control.header) = (struct in_pktinfo){ .ipi_spec_dst = job->to };
    sendmsg(job->port->fd,
            &(struct msghdr){ .msg_name = &client,
                              .msg_namelen = sizeof(client),
                              .msg_iov = &(struct iovec){ reply.data, reply.length },
                              .msg_iovlen = 1,
                              .msg_control = &control,
                              .msg_controllen = job->port->is_ipv6 ? 0 : sizeof(control) },
            MSG_DONTWAIT);
}

static bool receive_exactly(int fd, void *bytes, size_t length)
{
    return recv(fd, bytes, length, MSG_WAITALL) == (ssize_t)length;
}

/* Over TCP, each message follows its length. */
static bool answer_next_query(const struct job *job)
{
    const struct interceptor_handlers *handlers = &job->port->interceptor->handlers;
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
    struct interceptor *interceptor = job->port->interceptor;

    if (job->client.kind == INTERCEPTED_PROXY)
        interceptor->handlers.serve_proxy_client(interceptor->handlers.context, &job->client, job->fd);
    else if (job->fd >= 0)
        answer_connection(job);
    else
        answer_datagram(job);
    interceptor->threads[job->client.kind]--;
    return NULL;
}

static uint32_t token_of_port(const struct own_port *port, uint16_t clients_port)
{
    return FIRST_IPV6_TOKEN + 2U * clients_port + port->is_datagram;
}

static uint32_t token_of(const struct job *job)
{
    uint32_t token = ntohl(job->to.s_addr) - LOOPBACK_NET;
    struct endpoint from;

    if (job->port->is_ipv6 && endpoint_from_socket_address(&job->from, &from))
        return token_of_port(job->port, from.port);
    if (token >= FIRST_IPV6_TOKEN)
        return 0;
    return token;
}

static bool find_client(struct interceptor *interceptor, uint32_t token, struct intercepted *ret)
{
    const struct intercepted *client;

    pthread_mutex_lock(&interceptor->lock);
    client = number_map_find_record(&interceptor->clients, token);
    if (client)
        *ret = *client;
    pthread_mutex_unlock(&interceptor->lock);
    return client;
}

/* What comes to an address that was given to nobody is dropped, and so is what is too much. */
static void start_job(struct job **job)
{
    struct interceptor *interceptor = (*job)->port->interceptor;
    enum intercepted_kind kind;

    if (!find_client(interceptor, token_of(*job), &(*job)->client))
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
    int length = or_errno(recvmsg(job->port->fd, &message, 0));

    if (length < 0)
        return length;
    job->to = ((const struct in_pktinfo *)CMSG_DATA(&control.header))->ipi_addr;
    buf_add(&job->query, bytes, (size_t)length);
    return buf_status(&job->query);
}

static int take_connection(struct job *job)
{
    struct sockaddr_in own = { 0 };

    job->fd = accept4(job->port->fd, (struct sockaddr *)&job->from, &(socklen_t){ sizeof(job->from) }, SOCK_CLOEXEC);
    if (job->fd < 0 || getsockname(job->fd, (struct sockaddr *)&own, &(socklen_t){ sizeof(own) }) < 0)
        return last_error();
    job->to = own.sin_addr;
    return 0;
}

static void *take_jobs(void *argument)
{
    const struct own_port *port = argument;
    int (*take)(struct job *) = port->is_datagram ? take_datagram : take_connection;

    for (;;) {
        CLEANUP(job_free) struct job *job = malloc(sizeof(*job));

        if (job)
            *job = (struct job){ .port = port, .fd = -1 };
        if (job && take(job) == 0)
            start_job(&job);
        else
            poll(NULL, 0, SHORTAGE_MS);
    }
    return NULL;
}

static int open_port(struct own_port *port)
{
    struct endpoint own = { .ip = port->is_ipv6 ? ipv6_loopback : ip_from_v4(INADDR_ANY) };
    struct sockaddr_storage address;
    socklen_t length = endpoint_to_socket_address(&own, AF_UNSPEC, &address);
    auto_close int fd = socket(address.ss_family, (port->is_datagram ? SOCK_DGRAM : SOCK_STREAM) | SOCK_CLOEXEC, 0);
    int r;

    if (fd < 0)
        return last_error();
    if (!port->is_ipv6 && setsockopt(fd, SOL_SOCKET, SO_BINDTOIFINDEX, &(int){ LOOPBACK_INDEX }, sizeof(int)) < 0)
        return last_error();
    if (bind(fd, (struct sockaddr *)&address, length) < 0 || getsockname(fd, (struct sockaddr *)&address, &length) < 0)
        return last_error();
    if (port->is_datagram) {
        setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){ RECEIVE_BUFFER }, sizeof(int));
        r = or_errno(setsockopt(fd, IPPROTO_IP, IP_PKTINFO, &(int){ 1 }, sizeof(int)));
    } else {
        r = or_errno(listen(fd, SOMAXCONN));
    }
    if (r < 0)
        return r;
    port->fd = fd;
    r = start_thread(take_jobs, port);
    if (r < 0)
        return r;
    take_fd(&fd);
    endpoint_from_socket_address(&address, &own);
    port->number = own.port;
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

static int give_token_of_port(struct interceptor *interceptor, const struct intercepted *client, uint32_t token)
{
    struct intercepted *known = number_map_add_record(&interceptor->clients, token, sizeof(*known));

    if (!known)
        return -ENOMEM;
    *known = *client;
    return (int)token;
}

int interceptor_route(struct interceptor *interceptor, const struct intercepted *client, bool is_datagram,
                      uint16_t ipv6_only_port, struct endpoint *ret)
{
    bool is_ipv6 = ipv6_only_port != 0;
    struct own_port *port = &interceptor->ports[is_datagram][is_ipv6];
    int r = 0;

    pthread_mutex_lock(&interceptor->lock);
    if (interceptor->clients.count >= MAX_CLIENTS)
        forget_ended_clients(&interceptor->clients);
    if (!port->number) {
        *port = (struct own_port){ .interceptor = interceptor, .is_datagram = is_datagram, .is_ipv6 = is_ipv6 };
        r = open_port(port);
    }
    if (r == 0 && is_ipv6)
        r = give_token_of_port(interceptor, client, token_of_port(port, ipv6_only_port));
    else if (r == 0)
        r = give_token(interceptor, client);
    pthread_mutex_unlock(&interceptor->lock);
    if (r < 0)
        return r;
    *ret = (struct endpoint){ .ip = ipv6_loopback, .port = port->number };
    if (!is_ipv6)
        ret->ip = ip_from_v4(LOOPBACK_NET + (uint32_t)r);
    return 0;
}
