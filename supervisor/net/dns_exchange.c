#include "supervisor/net/dns_exchange.h"

#include <poll.h>
#include <sys/random.h>

#include "base/text.h"
#include "supervisor/net/dns_wait.h"

/* Without EDNS a server may send 512 bytes. Some send more. */
#define MAX_DATAGRAM 4096

/* The time for all that happens over TCP. It is shorter if the truncated reply would do. */
#define TCP_MS 2000
#define OPTIONAL_TCP_MS 500

struct exchange {
    struct dns_reader *reader;
    const struct dns_request *request;
    struct dns_question question;
    uint8_t query[DNS_MAX_QUERY];
    size_t query_length;
};

void dns_answer_free(struct dns_answer *answer)
{
    buf_free(&answer->message);
}

static int move_answer(struct dns_answer *from, struct dns_answer *to)
{
    *to = *from;
    *from = (struct dns_answer){ 0 };
    return 0;
}

/* Returns the socket. A stream may still be connecting. */
static int connect_to(const struct dns_request *request, int type)
{
    struct sockaddr_storage address;
    socklen_t length = endpoint_to_socket_address(&request->server, AF_UNSPEC, &address);
    auto_close int fd = outer_network_socket(request->network, address.ss_family, type | SOCK_NONBLOCK, 0);

    if (fd < 0)
        return fd;
    if (connect(fd, (struct sockaddr *)&address, length) < 0 && errno != EINPROGRESS)
        return last_error();
    return take_fd(&fd);
}

static bool has_our_id(const struct exchange *exchange, const void *message, size_t length)
{
    return length >= NS_HFIXEDSZ && memcmp(message, exchange->query, NS_INT16SZ) == 0;
}

static bool is_truncated(const struct buf *message)
{
    HEADER header = dns_header(message->data);

    return header.tc;
}

/* One that is too long is kept as a truncated one. */
static int keep_datagram(const uint8_t *datagram, size_t length, struct buf *out)
{
    HEADER header = dns_header(datagram);

    if (length > MAX_DATAGRAM)
        header.tc = 1;
    buf_add(out, &header, sizeof(header));
    buf_add(out, datagram + NS_HFIXEDSZ, SMALLER(length, MAX_DATAGRAM) - NS_HFIXEDSZ);
    return buf_status(out);
}

static int fetch_by_udp(const struct exchange *exchange, struct buf *out)
{
    const struct wait_limit *limit = &exchange->request->limit;
    auto_close int fd = connect_to(exchange->request, SOCK_DGRAM);
    uint8_t datagram[MAX_DATAGRAM];

    if (fd < 0)
        return fd;
    if (send(fd, exchange->query, exchange->query_length, 0) < 0)
        return last_error();
    dns_reader_prepare(exchange->reader);
    for (;;) {
        int r = dns_wait_for(fd, POLLIN, limit);

        if (r < 0)
            return r;
        r = or_errno(recv(fd, datagram, sizeof(datagram), MSG_TRUNC));
        if (r < 0 && r != -EAGAIN)
            return r;
        if (r > 0 && has_our_id(exchange, datagram, (size_t)r))
            return keep_datagram(datagram, (size_t)r, out);
        r = dns_wait_status(limit);
        if (r < 0)
            return r;
    }
}

/* Appends exactly `length` bytes. */
static int receive_from_stream(int fd, size_t length, const struct wait_limit *limit, struct buf *out)
{
    while (length > 0) {
        char bytes[MAX_DATAGRAM];
        int r = dns_wait_status(limit);

        if (r < 0)
            return r;
        r = dns_wait_for(fd, POLLIN, limit);
        if (r < 0)
            return r;
        r = or_errno(recv(fd, bytes, SMALLER(length, sizeof(bytes)), 0));
        if (r == -EAGAIN)
            continue;
        if (r < 0)
            return r;
        if (r == 0)
            return -EBADMSG;
        buf_add(out, bytes, (size_t)r);
        length -= (size_t)r;
    }
    return buf_status(out);
}

static int send_to_stream(const struct exchange *exchange, int fd, const struct wait_limit *limit)
{
    uint16_t prefix = htons((uint16_t)exchange->query_length);
    struct iovec parts[] = { { &prefix, sizeof(prefix) }, { (void *)exchange->query, exchange->query_length } };
    int r = dns_wait_for(fd, POLLOUT, limit);

    if (r < 0)
        return r;
    /* A new socket has room for all of it. A failure to connect shows here. */
    return or_errno(sendmsg(fd, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = COUNT(parts) }, MSG_NOSIGNAL));
}

static int fetch_by_tcp(const struct exchange *exchange, int milliseconds, struct buf *out)
{
    struct wait_limit limit = dns_wait_at_most(&exchange->request->limit, milliseconds);
    auto_close int fd = connect_to(exchange->request, SOCK_STREAM);
    auto_buf prefix = { 0 };
    int r;

    if (fd < 0)
        return fd;
    r = send_to_stream(exchange, fd, &limit);
    if (r < 0)
        return r;
    r = receive_from_stream(fd, NS_INT16SZ, &limit, &prefix);
    if (r < 0)
        return r;
    r = receive_from_stream(fd, ns_get16((const uint8_t *)prefix.data), &limit, out);
    if (r < 0)
        return r;
    if (!has_our_id(exchange, out->data, out->length) || is_truncated(out))
        return -EBADMSG;
    return 0;
}

/* Fills in the rest of an answer from its message. */
static int interpret(const struct exchange *exchange, struct dns_answer *answer)
{
    struct dns_reading reading;
    int r =
        dns_reader_read(exchange->reader, &exchange->question, &answer->message, &exchange->request->limit, &reading);

    if (r < 0)
        return r;
    answer->rcode = reading.rcode;
    answer->addresses = reading.addresses;
    return 0;
}

static int ask_by_tcp(const struct exchange *exchange, int milliseconds, struct dns_answer *ret)
{
    auto_dns_answer answer = { 0 };
    int r = fetch_by_tcp(exchange, milliseconds, &answer.message);

    if (r < 0)
        return r;
    r = interpret(exchange, &answer);
    if (r < 0)
        return r;
    return move_answer(&answer, ret);
}

static int complete_truncated(const struct exchange *exchange, struct dns_answer *truncated, struct dns_answer *ret)
{
    int r;

    if (truncated->addresses.count == 0)
        return ask_by_tcp(exchange, TCP_MS, ret);
    r = ask_by_tcp(exchange, OPTIONAL_TCP_MS, ret);
    if (r == 0 || r == -ECANCELED)
        return r;
    return move_answer(truncated, ret);
}

static int make_query(struct exchange *exchange)
{
    const struct dns_request *request = exchange->request;
    uint16_t id;
    int r;

    exchange->question.type = request->type;
    if (!copy_text(exchange->question.name, sizeof(exchange->question.name), request->name))
        return -EINVAL;
    if (getrandom(&id, sizeof(id), 0) < 0)
        return last_error();
    r = dns_query_make(request->name, request->type, id, exchange->query);
    if (r < 0)
        return r;
    exchange->query_length = (size_t)r;
    return 0;
}

int dns_exchange(struct dns_reader *reader, const struct dns_request *request, struct dns_answer *ret)
{
    struct exchange exchange = { .reader = reader, .request = request };
    auto_dns_answer answer = { 0 };
    int r = make_query(&exchange);

    if (r < 0)
        return r;
    r = fetch_by_udp(&exchange, &answer.message);
    if (r < 0)
        return r;
    r = interpret(&exchange, &answer);
    /* A truncated reply may be cut even within its question. */
    if (is_truncated(&answer.message) && (r == 0 || r == -EBADMSG))
        return complete_truncated(&exchange, &answer, ret);
    if (r < 0)
        return r;
    return move_answer(&answer, ret);
}
