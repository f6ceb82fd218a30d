#include "supervisor/net/socks_relay.h"

#include "supervisor/net/proxy_verdict.h"
#include "supervisor/net/socks_message.h"

enum socks_status { SOCKS_SUCCESS = 0, SOCKS_FAILURE = 1, SOCKS_NOT_ALLOWED = 2, SOCKS_UNKNOWN_COMMAND = 7 };

/* How each reply of the proxy's starts. */
struct socks_reply {
    uint8_t version, code;
};

typedef int socks_parser(const uint8_t *bytes, size_t available, struct socks_message *ret);

static int receive(struct proxy_link *link, socks_parser *parse, struct socks_message *ret)
{
    for (;;) {
        int r = parse((const uint8_t *)buf_text(&link->input), link->input.length, ret);

        if (r != -EAGAIN)
            return r;
        r = link_receive(link);
        if (r < 0)
            return r;
    }
}

/* Sends `message` in place of the client's, which has `length` bytes. */
static int forward(struct proxy_link *link, const struct buf *message, size_t length)
{
    if (message->failed)
        return -ENOMEM;
    link_consume(link, length);
    return link_send(link, message->data, message->length);
}

static bool refuse_step(struct proxy_link *link, uint8_t version, uint8_t code)
{
    link_refuse(link, &(struct socks_reply){ .version = version, .code = code }, sizeof(struct socks_reply));
    return false;
}

static void refuse_request(struct proxy_link *link, enum socks_status status)
{
    /* It ends in an IPv4 address and a port, all zero. */
    const uint8_t reply[10] = { SOCKS_VERSION, status, 0, 1 };

    link_refuse(link, reply, sizeof(reply));
}

/* These two return whether the connection goes on. */

static bool relay_login(struct proxy_link *link)
{
    auto_buf message = { 0 };
    struct socks_message login;
    struct socks_reply reply;
    int r = receive(link, socks_parse_login, &login);

    if (r == -EBADMSG)
        proxy_note_unreadable(link, "the SOCKS login is malformed");
    if (r < 0)
        return refuse_step(link, SOCKS_LOGIN_VERSION, SOCKS_FAILURE);
    buf_add(&message, link->input.data, login.length);
    if (forward(link, &message, login.length) < 0 || link_read(link, &reply, sizeof(reply)) < 0)
        return refuse_step(link, SOCKS_LOGIN_VERSION, SOCKS_FAILURE);
    if (reply.code != SOCKS_SUCCESS)
        return refuse_step(link, reply.version, reply.code);
    return link_reply(link, &reply, sizeof(reply)) == 0;
}

static bool relay_greeting(struct proxy_link *link)
{
    auto_buf message = { 0 };
    struct socks_message greeting;
    struct socks_reply reply;

    if (receive(link, socks_parse_greeting, &greeting) < 0)
        return false;
    if (!greeting.offers_no_login && !greeting.offers_password) {
        proxy_note_unreadable(link, "the SOCKS client offers only methods that may hide its request");
        return refuse_step(link, SOCKS_VERSION, SOCKS_NO_METHOD);
    }
    socks_write_greeting(&message, &greeting);
    /* No reply at this step says that the proxy is down. */
    if (link_connect(link) < 0 || forward(link, &message, greeting.length) < 0)
        return false;
    if (link_read(link, &reply, sizeof(reply)) < 0 || reply.version != SOCKS_VERSION)
        return false;
    if (reply.code != SOCKS_NO_LOGIN && reply.code != SOCKS_PASSWORD)
        return refuse_step(link, SOCKS_VERSION, SOCKS_NO_METHOD);
    if (link_reply(link, &reply, sizeof(reply)) < 0)
        return false;
    return reply.code == SOCKS_NO_LOGIN || relay_login(link);
}

static void open_tunnel(struct proxy_link *link, const struct proxy_target *target, size_t request_length)
{
    auto_buf message = { 0 };
    struct socks_reply reply;

    socks_write_request(&message, target->name, &target->address, target->port);
    if (forward(link, &message, request_length) < 0 || link_peek(link, &reply, sizeof(reply)) < 0)
        refuse_request(link, SOCKS_FAILURE);
    else if (reply.version == SOCKS_VERSION && reply.code == SOCKS_SUCCESS)
        link_tunnel(link);
    else
        link_finish(link);
}

void socks_relay(struct proxy_link *link)
{
    struct socks_message request;
    struct proxy_target target;
    int r;

    if (!relay_greeting(link))
        return;
    r = receive(link, socks_parse_request, &request);
    if (r == -EBADMSG) {
        proxy_note_unreadable(link, "the SOCKS request's target is no plain name or address with a port");
        refuse_request(link, SOCKS_FAILURE);
    }
    if (r < 0)
        return;
    if (!request.is_connect) {
        proxy_note_unreadable(link, "the SOCKS request is not a CONNECT");
        refuse_request(link, SOCKS_UNKNOWN_COMMAND);
        return;
    }
    if (proxy_target_is_allowed(link, &request.target, &target))
        open_tunnel(link, &target, request.length);
    else
        refuse_request(link, SOCKS_NOT_ALLOWED);
}
