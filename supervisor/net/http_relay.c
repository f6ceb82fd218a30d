#include "supervisor/net/http_relay.h"

#include <ctype.h>

#include "supervisor/net/http_body.h"
#include "supervisor/net/proxy_verdict.h"

struct http_relay {
    struct proxy_link *link;
    bool can_reuse_proxy; /* its connection has carried plain requests, and no CONNECT */
};

/* Each step gives one of these. After RELAY_ENDED nothing is left to do. */
enum outcome { RELAY_ENDED, RELAY_GOES_ON };

static enum outcome finish(struct http_relay *relay)
{
    link_finish(relay->link);
    return RELAY_ENDED;
}

PRINTF_LIKE(3, 4) static enum outcome refuse(struct http_relay *relay, const char *status, const char *format, ...)
{
    auto_buf line = { 0 }, reply = { 0 };
    va_list args;

    va_start(args, format);
    buf_vprintf(&line, format, args);
    va_end(args);
    buf_printf(&reply, "HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n%s",
               status, line.length, buf_text(&line));
    link_refuse(relay->link, reply.data, reply.length);
    return RELAY_ENDED;
}

static enum outcome refuse_unreadable(struct http_relay *relay, const char *why)
{
    proxy_note_unreadable(relay->link, why);
    return refuse(relay, "400 Bad Request", "stile: %s\n", why);
}

static enum outcome refuse_target(struct http_relay *relay, const struct proxy_target *target)
{
    struct endpoint endpoint = { .ip = target->address, .port = target->port };

    if (target->name)
        return refuse(relay, "403 Forbidden", "stile: the sandbox does not allow %s:%u\n", target->name, target->port);
    return refuse(relay, "403 Forbidden", "stile: the sandbox does not allow %s\n", endpoint_format(&endpoint).text);
}

static enum outcome report_proxy_failure(struct http_relay *relay, int code)
{
    return refuse(relay, "502 Bad Gateway", "stile: cannot reach the proxy at %s: %s\n",
                  endpoint_format(&relay->link->proxy_address).text, strerror(-code));
}

static enum outcome receive_head(struct http_relay *relay, struct http_head *ret)
{
    struct proxy_link *link = relay->link;
    const char *why = NULL;
    size_t length = 0;
    int r;

    for (;;) {
        /* Some clients send an empty line after a body. */
        if (strncmp(buf_text(&link->input), "\r\n", 2) == 0) {
            link_consume(link, 2);
            length = 0;
            continue;
        }
        r = http_head_measure(link->input.data, link->input.length, &length, &why);
        if (r != -EAGAIN)
            break;
        if (link_receive(link) < 0)
            return finish(relay);
    }
    if (r < 0 || http_head_parse(link->input.data, length, ret, &why) < 0)
        return refuse_unreadable(relay, why);
    return RELAY_GOES_ON;
}

static enum outcome relay_body(struct http_relay *relay, struct http_body body)
{
    struct proxy_link *link = relay->link;

    link->passes_replies = true;
    for (;;) {
        size_t length;

        if (http_body_advance(&body, link->input.data, link->input.length, &length) < 0)
            return refuse_unreadable(relay, "a chunk of the request is malformed, or has an extension or a trailer");
        if (link_send(link, link->input.data, length) < 0)
            return finish(relay);
        link_consume(link, length);
        if (body.next == BODY_ENDED)
            return RELAY_GOES_ON;
        if (link_receive(link) < 0)
            return finish(relay);
    }
}

static bool is_success(const char *status)
{
    return memcmp(status, "HTTP/1.", 7) == 0 && isdigit((unsigned char)status[7]) && memcmp(status + 8, " 2", 2) == 0 &&
           isdigit((unsigned char)status[10]) && isdigit((unsigned char)status[11]);
}

/* Until the proxy has agreed, it would read what follows as a request. */
static enum outcome open_tunnel(struct http_relay *relay)
{
    char status[sizeof("HTTP/1.1 200") - 1];

    if (link_peek(relay->link, status, sizeof(status)) < 0)
        return finish(relay);
    if (is_success(status)) {
        link_tunnel(relay->link);
        return RELAY_ENDED;
    }
    relay->link->passes_replies = true;
    return RELAY_GOES_ON;
}

static enum outcome send_head(struct http_relay *relay, const struct http_head *head, const struct proxy_target *target)
{
    auto_buf text = { 0 };
    const char *new_name = NULL;

    /* A CONNECT is first on its connection, so that no part of an earlier reply can pass for its status. */
    if (head->is_connect || !relay->can_reuse_proxy) {
        int r = link_connect(relay->link);

        if (r < 0)
            return report_proxy_failure(relay, r);
    }
    relay->can_reuse_proxy = !head->is_connect;
    if (target->name != head->target.name)
        new_name = target->name;
    http_head_write(&text, head, new_name);
    if (text.failed || link_send(relay->link, text.data, text.length) < 0)
        return finish(relay);
    return RELAY_GOES_ON;
}

static enum outcome relay_request(struct http_relay *relay)
{
    struct proxy_target target;
    struct http_head head = { 0 };

    if (receive_head(relay, &head) == RELAY_ENDED)
        return RELAY_ENDED;
    if (!proxy_target_is_allowed(relay->link, &head.target, &target))
        return refuse_target(relay, &target);
    if (send_head(relay, &head, &target) == RELAY_ENDED)
        return RELAY_ENDED;
    link_consume(relay->link, head.text.length);
    if (head.is_connect)
        return open_tunnel(relay);
    return relay_body(relay, http_body_start(&head));
}

void http_relay(struct proxy_link *link)
{
    struct http_relay relay = { .link = link };

    while (relay_request(&relay) == RELAY_GOES_ON)
        continue;
}
