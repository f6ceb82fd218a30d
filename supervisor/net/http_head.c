#include "supervisor/net/http_head.h"

#include <ctype.h>
#include <strings.h>

#define CRLF_LENGTH 2
#define MAX_LENGTH_DIGITS 18

static const struct {
    const char *prefix;
    uint16_t port;
} schemes[] = { { "http://", 80 }, { "https://", 443 }, { "ftp://", 21 } };

/* What the fields say of the body. */
struct framing {
    unsigned count; /* of the fields that give its length */
    bool has_expectation;
};

static int unreadable(const char **why, const char *clause)
{
    *why = clause;
    return -EBADMSG;
}

int http_head_measure(const char *bytes, size_t available, size_t *length, const char **why)
{
    while (*length < available) {
        size_t at = (*length)++;
        bool follows_return = at > 0 && bytes[at - 1] == '\r';
        unsigned char c = (unsigned char)bytes[at];

        if (at >= HTTP_MAX_HEAD)
            return unreadable(why, "the request's head is larger than 64 KiB");
        if (follows_return != (c == '\n'))
            return unreadable(why, "a line of the request does not end in CR LF");
        if ((c < ' ' && c != '\r' && c != '\n' && c != '\t') || c == 0x7F)
            return unreadable(why, "the request's head has a control character");
        if (c == '\n' && at >= 3 && bytes[at - 2] == '\n')
            return 0;
    }
    return -EAGAIN;
}

static void skip(struct http_span *span, size_t length)
{
    span->start += length;
    span->length -= length;
}

/* Takes what comes before `separator`, and drops that too. Takes all if there is none. */
static struct http_span take_until(struct http_span *rest, char separator)
{
    const char *found = memchr(rest->start, separator, rest->length);
    struct http_span taken = *rest;

    if (found)
        taken.length = (size_t)(found - rest->start);
    skip(rest, SMALLER(taken.length + 1, rest->length));
    return taken;
}

static struct http_span take_line(struct http_span *rest)
{
    struct http_span line = take_until(rest, '\r');

    skip(rest, SMALLER(1, rest->length));
    return line;
}

static struct http_span trimmed(struct http_span span)
{
    while (span.length > 0 && isblank((unsigned char)span.start[0]))
        skip(&span, 1);
    while (span.length > 0 && isblank((unsigned char)span.start[span.length - 1]))
        span.length--;
    return span;
}

static bool is_exactly(struct http_span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.start, text, span.length) == 0;
}

static bool starts_in_any_case(struct http_span span, const char *text)
{
    return span.length >= strlen(text) && strncasecmp(span.start, text, strlen(text)) == 0;
}

static bool is_in_any_case(struct http_span span, const char *text)
{
    return span.length == strlen(text) && starts_in_any_case(span, text);
}

static bool is_token(struct http_span span)
{
    for (size_t i = 0; i < span.length; i++)
        if (!isalnum((unsigned char)span.start[i]) && !strchr("!#$%&'*+-.^_`|~", span.start[i]))
            return false;
    return span.length > 0;
}

/* Only a slash ends the authority: not all proxies stop at `?` or `#`, and some would find `@host` after them. */
static int parse_url(struct http_span url, struct http_head *head, const char **why)
{
    for (size_t i = 0; i < COUNT(schemes); i++) {
        if (!starts_in_any_case(url, schemes[i].prefix))
            continue;
        skip(&url, strlen(schemes[i].prefix));
        head->authority = take_until(&url, '/');
        if (!authority_parse(head->authority.start, head->authority.length, &head->target))
            return unreadable(why, "the request's target is no plain name or address");
        if (!head->target.port)
            head->target.port = schemes[i].port;
        return 0;
    }
    return unreadable(why, "the request's target is no http, https or ftp URL");
}

static int parse_request_line(struct http_span line, struct http_head *head, const char **why)
{
    struct http_span method = take_until(&line, ' '), target = take_until(&line, ' ');

    if (!is_token(method) || memchr(target.start, '\t', target.length))
        return unreadable(why, "the request's first line is malformed");
    if (!is_exactly(line, "HTTP/1.1") && !is_exactly(line, "HTTP/1.0"))
        return unreadable(why, "the request is not one of HTTP/1.0 or HTTP/1.1");
    head->body_may_be_unread =
        !is_exactly(method, "POST") && !is_exactly(method, "PUT") && !is_exactly(method, "PATCH");
    head->is_connect = is_exactly(method, "CONNECT");
    /* Some proxies would open a tunnel for these too. */
    if (!head->is_connect && starts_in_any_case(method, "CONNECT"))
        return unreadable(why, "the request's first line is malformed");
    if (!head->is_connect)
        return parse_url(target, head, why);
    head->authority = target;
    if (!authority_parse(target.start, target.length, &head->target) || !head->target.port)
        return unreadable(why, "the request's target is no plain name or address with a port");
    return 0;
}

static bool parse_length(struct http_span digits, uint64_t *ret)
{
    uint64_t length = 0;

    if (digits.length == 0 || digits.length > MAX_LENGTH_DIGITS || (digits.length > 1 && digits.start[0] == '0'))
        return false;
    for (size_t i = 0; i < digits.length; i++) {
        if (!isdigit((unsigned char)digits.start[i]))
            return false;
        length = length * 10 + (uint64_t)(digits.start[i] - '0');
    }
    *ret = length;
    return true;
}

static bool is_connection_field(struct http_span name)
{
    return is_in_any_case(name, "Connection") || is_in_any_case(name, "Proxy-Connection");
}

/* A proxy removes the fields that Connection lists, and the next in a chain would then read the request otherwise. */
static bool lists_vital_field(struct http_span list)
{
    while (list.length > 0) {
        struct http_span name = trimmed(take_until(&list, ','));

        if (is_in_any_case(name, "Content-Length") || is_in_any_case(name, "Transfer-Encoding"))
            return true;
    }
    return false;
}

static int parse_field(struct http_span line, struct http_head *head, struct framing *framing, const char **why)
{
    size_t length = line.length;
    struct http_span name = take_until(&line, ':'), value = trimmed(line);

    if (name.length == length || !is_token(name))
        return unreadable(why, "a field of the request is malformed");
    if (is_connection_field(name) && lists_vital_field(value))
        return unreadable(why, "the request's length is ambiguous");
    if (is_in_any_case(name, "Expect"))
        framing->has_expectation = true;
    if (is_in_any_case(name, "Content-Length")) {
        framing->count++;
        if (!parse_length(value, &head->body_length))
            return unreadable(why, "the request's length is malformed");
    }
    if (is_in_any_case(name, "Transfer-Encoding")) {
        framing->count++;
        head->is_chunked = true;
        if (!is_exactly(value, "chunked"))
            return unreadable(why, "the request has a transfer coding other than chunked");
    }
    return 0;
}

int http_head_parse(const char *bytes, size_t length, struct http_head *ret, const char **why)
{
    struct http_head head = { .text = { .start = bytes, .length = length } };
    struct http_span rest = head.text, first = take_line(&rest);
    struct framing framing = { 0 };
    bool has_body;
    int r = parse_request_line(first, &head, why);

    if (r < 0)
        return r;
    while (rest.length > CRLF_LENGTH) {
        r = parse_field(take_line(&rest), &head, &framing, why);
        if (r < 0)
            return r;
    }
    has_body = head.is_chunked || head.body_length > 0;
    /* HTTP/1.0 has no chunks. */
    if (framing.count > 1 || (head.is_chunked && first.start[first.length - 1] == '0'))
        return unreadable(why, "the request's length is ambiguous");
    if (head.is_connect && has_body)
        return unreadable(why, "a CONNECT request has a body");
    head.body_may_be_unread = has_body && (head.body_may_be_unread || framing.has_expectation);
    *ret = head;
    return 0;
}

static void write_authority(struct buf *out, const struct http_head *head, const char *name)
{
    if (name)
        buf_printf(out, "%s:%u", name, head->target.port);
    else
        buf_add(out, head->authority.start, head->authority.length);
}

void http_head_write(struct buf *out, const struct http_head *head, const char *name)
{
    struct http_span rest = head->text, first = take_line(&rest);
    size_t before = (size_t)(head->authority.start - first.start);

    buf_add(out, first.start, before);
    write_authority(out, head, name);
    skip(&first, before + head->authority.length);
    buf_add(out, first.start, first.length);
    buf_add_text(out, "\r\nHost: ");
    write_authority(out, head, name);
    buf_add_text(out, "\r\n");
    while (rest.length > CRLF_LENGTH) {
        struct http_span line = take_line(&rest), value = line, field = take_until(&value, ':');

        if (is_in_any_case(field, "Host") || (head->body_may_be_unread && is_connection_field(field)))
            continue;
        buf_add(out, line.start, line.length + CRLF_LENGTH);
    }
    if (head->body_may_be_unread)
        buf_add_text(out, "Connection: close\r\n");
    buf_add_text(out, "\r\n");
}
