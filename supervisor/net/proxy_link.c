#include "supervisor/net/proxy_link.h"

#include <fcntl.h>
#include <netinet/tcp.h>

#include "base/clock.h"

#define READ_SIZE ((size_t)32 << 10)
#define CONNECT_SECONDS 10
/* How long a proxy that was told of the end may be silent before its connection is given up. */
#define QUIET_SECONDS 2
/* How long input is still taken after the last reply. A close with input unread is a reset, which can lose it. */
#define LINGER_SECONDS 1
#define KEEPALIVE_SECONDS 5

static int set_option(int fd, int level, int name, int value)
{
    return or_errno(setsockopt(fd, level, name, &value, sizeof(value)));
}

static void set_relay_options(int fd)
{
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, SOL_SOCKET, SO_OOBINLINE, 1);
}

int link_init(struct proxy_link *link, int client, const struct endpoint *proxy, const struct proxy_judge *judge)
{
    *link = (struct proxy_link){ .client = client, .judge = judge, .proxy_address = *proxy, .proxy = -1 };
    link->replies = PUMP_CLOSED;
    set_relay_options(client);
    /* A client that has left looks like one that only sends no more, until something is sent to it. */
    set_option(client, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_SECONDS);
    set_option(client, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_SECONDS);
    set_option(client, SOL_SOCKET, SO_KEEPALIVE, 1);
    return or_errno(fcntl(client, F_SETFL, O_NONBLOCK));
}

static void disconnect(struct proxy_link *link)
{
    close_fd(&link->proxy);
    pump_close(&link->replies);
    link->replies = PUMP_CLOSED;
    link->passes_replies = false;
}

void link_free(struct proxy_link *link)
{
    disconnect(link);
    buf_free(&link->input);
}

/* Waits once, for these events or for replies to move. Returns the proxy's events. */
static int wait_for(struct proxy_link *link, short client_events, short proxy_events, int64_t deadline)
{
    struct pollfd fds[] = { { .fd = link->client, .events = client_events },
                            { .fd = link->proxy, .events = proxy_events } };
    int r;

    if (link->passes_replies)
        pump_add_events(&link->replies, &fds[1], &fds[0]);
    /* Its hang-up would be reported all the same, again and again. */
    if (!fds[1].events)
        fds[1].fd = -1;
    r = or_errno(poll(fds, COUNT(fds), ms_until(deadline)));
    if (r == 0)
        return -ETIMEDOUT;
    if (r < 0 && r != -EINTR)
        return r;
    if (fds[0].revents & (POLLERR | POLLHUP | POLLNVAL))
        return -ECONNRESET;
    if (link->passes_replies && pump_step(&link->replies, link->proxy, link->client) < 0)
        return -ECONNRESET;
    return fds[1].revents;
}

/* Does not wait. Returns how many bytes there were. */
static int read_input(struct proxy_link *link)
{
    int count;

    if (!buf_reserve(&link->input, READ_SIZE))
        return -ENOMEM;
    count = or_errno(recv(link->client, link->input.data + link->input.length, READ_SIZE, 0));
    if (count == -EAGAIN)
        return 0;
    if (count <= 0) {
        link->client_has_ended = true;
        return count;
    }
    link->input.length += (size_t)count;
    link->input.data[link->input.length] = '\0';
    return count;
}

static short input_events(const struct proxy_link *link)
{
    if (link->client_has_ended)
        return 0;
    return POLLIN;
}

int link_receive(struct proxy_link *link)
{
    while (!link->client_has_ended && !link->replies.has_ended) {
        int r = wait_for(link, POLLIN, 0, NO_DEADLINE);

        if (r < 0)
            return r;
        r = read_input(link);
        if (r != 0)
            return SMALLER(r, 0);
    }
    return -EPIPE;
}

void link_consume(struct proxy_link *link, size_t length)
{
    if (length == 0)
        return;
    memmove(link->input.data, link->input.data + length, link->input.length - length);
    buf_cut(&link->input, link->input.length - length);
}

static void discard_input(struct proxy_link *link)
{
    read_input(link);
    link_consume(link, link->input.length);
}

static void start_last_replies(struct proxy_link *link)
{
    shutdown(link->proxy, SHUT_WR);
    link->passes_replies = true;
}

/* Replies are not read, so only the proxy's end or its silence shows that the last is through. */
static void retire_proxy(struct proxy_link *link)
{
    if (link->proxy < 0)
        return;
    start_last_replies(link);
    while (!link->replies.has_ended) {
        int64_t deadline = NO_DEADLINE;

        if (link->replies.held == 0)
            deadline = deadline_in(QUIET_SECONDS);
        if (wait_for(link, 0, 0, deadline) < 0)
            break;
    }
    disconnect(link);
}

static int connect_to(struct proxy_link *link, const struct endpoint *proxy)
{
    struct sockaddr_storage address;
    socklen_t length = endpoint_to_socket_address(proxy, AF_UNSPEC, &address);
    int64_t deadline = deadline_in(CONNECT_SECONDS);
    int r, error;

    link->proxy = outer_network_socket(link->judge->network, address.ss_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (link->proxy < 0)
        return link->proxy;
    set_relay_options(link->proxy);
    if (connect(link->proxy, (struct sockaddr *)&address, length) < 0 && errno != EINPROGRESS)
        return last_error();
    do
        r = wait_for(link, 0, POLLOUT, deadline);
    while (r == 0);
    if (r < 0)
        return r;
    if (getsockopt(link->proxy, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof(error) }) < 0)
        return last_error();
    if (error)
        return -error;
    return pump_open(&link->replies);
}

static bool connect_elsewhere(struct proxy_link *link)
{
    struct proxy_addresses addresses = { .count = 0 };

    if (link->judge->list_addresses)
        link->judge->list_addresses(link->judge->context, &addresses);
    for (size_t i = 0; i < addresses.count; i++) {
        struct endpoint other = { .ip = addresses.items[i], .port = link->proxy_address.port };

        disconnect(link);
        if (!endpoint_equal(&other, &link->proxy_address) && connect_to(link, &other) == 0) {
            link->proxy_address = other;
            return true;
        }
    }
    disconnect(link);
    return false;
}

int link_connect(struct proxy_link *link)
{
    int r;

    retire_proxy(link);
    r = connect_to(link, &link->proxy_address);
    if (r < 0 && !connect_elsewhere(link))
        return r;
    return 0;
}

static int send_all(struct proxy_link *link, int fd, const char *bytes, size_t length)
{
    while (length > 0) {
        int r = or_errno(send(fd, bytes, length, MSG_NOSIGNAL));

        if (r >= 0) {
            bytes += r;
            length -= (size_t)r;
            continue;
        }
        if (r != -EAGAIN)
            return r;
        if (fd == link->client)
            r = wait_for(link, POLLOUT, 0, NO_DEADLINE);
        else
            r = wait_for(link, 0, POLLOUT, NO_DEADLINE);
        if (r < 0)
            return r;
    }
    return 0;
}

int link_send(struct proxy_link *link, const void *bytes, size_t length)
{
    return send_all(link, link->proxy, bytes, length);
}

int link_reply(struct proxy_link *link, const void *bytes, size_t length)
{
    return send_all(link, link->client, bytes, length);
}

/* If the client ends meanwhile with nothing more to say, the proxy is told, so that it need not go on. */
static int await_reply(struct proxy_link *link)
{
    for (;;) {
        short events = 0;
        int r;

        if (link->input.length == 0 && link->client_has_ended)
            shutdown(link->proxy, SHUT_WR);
        if (link->input.length == 0)
            events = input_events(link);
        r = wait_for(link, events, POLLIN, NO_DEADLINE);
        if (r != 0)
            return SMALLER(r, 0);
        r = read_input(link);
        if (r < 0)
            return r;
    }
}

int link_peek(struct proxy_link *link, void *bytes, size_t length)
{
    int r;

    /* So that poll() is silent until all of them are there. */
    set_option(link->proxy, SOL_SOCKET, SO_RCVLOWAT, (int)length);
    r = await_reply(link);
    set_option(link->proxy, SOL_SOCKET, SO_RCVLOWAT, 1);
    if (r < 0)
        return r;
    if (recv(link->proxy, bytes, length, MSG_PEEK) != (ssize_t)length)
        return -EPIPE;
    return 0;
}

int link_read(struct proxy_link *link, void *bytes, size_t length)
{
    int r = link_peek(link, bytes, length);

    if (r < 0)
        return r;
    if (recv(link->proxy, bytes, length, 0) != (ssize_t)length)
        return -EPIPE;
    return 0;
}

/* Makes the client's connection end in a reset when it is closed, so that a broken download does not look whole. */
static void pass_on_reset(struct proxy_link *link)
{
    struct linger none = { .l_onoff = 1 };

    /* POLLOUT now means that all has been sent. */
    set_option(link->client, IPPROTO_TCP, TCP_NOTSENT_LOWAT, 1);
    wait_for(link, POLLOUT, 0, deadline_in(LINGER_SECONDS));
    setsockopt(link->client, SOL_SOCKET, SO_LINGER, &none, sizeof(none));
}

static void end_client(struct proxy_link *link)
{
    int64_t deadline = deadline_in(LINGER_SECONDS);

    if (link->replies.was_reset) {
        pass_on_reset(link);
        return;
    }
    disconnect(link);
    shutdown(link->client, SHUT_WR);
    while (!link->client_has_ended && ms_until(deadline) > 0 && !link->input.failed) {
        poll(&(struct pollfd){ .fd = link->client, .events = POLLIN }, 1, ms_until(deadline));
        discard_input(link);
    }
}

void link_finish(struct proxy_link *link)
{
    if (link->proxy < 0)
        return;
    start_last_replies(link);
    while (!link->replies.has_ended) {
        if (link->input.failed || wait_for(link, input_events(link), 0, NO_DEADLINE) < 0)
            return;
        discard_input(link);
    }
    end_client(link);
}

void link_refuse(struct proxy_link *link, const void *reply, size_t length)
{
    retire_proxy(link);
    if (link_reply(link, reply, length) == 0)
        end_client(link);
}

/* Moves both directions until the proxy's has ended, or the client's. */
static int pump_both(struct proxy_link *link, struct pump *requests)
{
    while (!link->replies.has_ended && !requests->has_ended) {
        struct pollfd client = { 0 }, proxy = { 0 };
        int r;

        pump_add_events(requests, &client, &proxy);
        r = wait_for(link, client.events, proxy.events, NO_DEADLINE);
        if (r < 0)
            return r;
        r = pump_step(requests, link->client, link->proxy);
        if (r < 0)
            return r;
    }
    return 0;
}

/* The proxy sends no more, but may still listen. A hang-up of the client's now says only that it has ended too. */
static void pump_last_requests(struct proxy_link *link, struct pump *requests)
{
    shutdown(link->client, SHUT_WR);
    while (!requests->has_ended) {
        struct pollfd fds[] = { { .fd = link->client }, { .fd = link->proxy } };

        pump_add_events(requests, &fds[0], &fds[1]);
        if (!fds[0].events)
            fds[0].fd = -1;
        if (poll(fds, COUNT(fds), -1) < 0 && errno != EINTR)
            return;
        if (fds[1].revents & (POLLERR | POLLHUP) || pump_step(requests, link->client, link->proxy) < 0)
            return;
    }
}

void link_tunnel(struct proxy_link *link)
{
    CLEANUP(pump_close) struct pump requests = PUMP_CLOSED;
    int r;

    if (pump_open(&requests) < 0)
        return;
    link->passes_replies = true;
    r = link_send(link, link->input.data, link->input.length);
    buf_free(&link->input);
    if (r == 0)
        r = pump_both(link, &requests);
    if (r == 0 && !requests.has_ended && !link->replies.was_reset)
        pump_last_requests(link, &requests);
    link_finish(link);
}
