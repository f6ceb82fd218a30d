/*
 * What a command sends to a proxy. It is framed alike however it is split, and what the proxy gets names the target
 * that was judged.
 */
#include "supervisor/net/http_body.h"
#include "supervisor/net/socks_message.h"
#include "tests/fuzz/fuzz.h"

static void require_same_target(const struct authority *a, const struct authority *b)
{
    require(text_equal(a->name, b->name) && ip_equal(&a->address, &b->address) && a->port == b->port);
    require(a->port != 0);
    /* No resolver may take the name for an address. */
    require(!*a->name || !inet_aton(a->name, &(struct in_addr){ 0 }));
}

/* Reads the head as the laxest proxy would: any line end will do, and the host follows the last `@` before a slash. */
static void check_lax_reading(const char *text, const struct http_head *head)
{
    const char *target = text + strcspn(text, " \t") + 1, *host_field = strcasestr(text, "\nHost:");
    struct authority found;
    size_t length;

    if (!head->is_connect)
        target = strstr(target, "//") + 2;
    length = strcspn(target, "/ ");
    require(strcspn(target, "@\\%?#\t\r\n") >= length);
    require(authority_parse(target, length, &found) && text_equal(found.name, head->target.name));
    require(host_field && strncmp(host_field + strlen("\nHost: "), target, length) == 0);
    require(!strcasestr(host_field + 1, "\nHost:") && !strstr(text, "\n\n") && !strstr(text, "\n "));
    require(strstr(text, "\n\r") == text + strlen(text) - strlen("\n\r\n"));
    require(head->is_chunked == (strcasestr(text, "\nTransfer-Encoding:") != NULL));
}

static void check_written_head(const struct http_head *head, const char *name)
{
    struct authority expected = head->target;
    auto_buf text = { 0 };
    struct http_head again;
    const char *why;

    if (name) {
        expected = (struct authority){ .port = head->target.port };
        copy_text(expected.name, sizeof(expected.name), name);
    }
    http_head_write(&text, head, name);
    require(http_head_parse(text.data, text.length, &again, &why) == 0);
    require_same_target(&again.target, &expected);
    require(again.is_connect == head->is_connect && again.is_chunked == head->is_chunked);
    require(again.body_length == head->body_length);
    check_lax_reading(text.data, &again);
}

/* The length of the body when `step` bytes arrive at a time; -1 if it is malformed or not whole. */
static ssize_t measure_body(const struct http_head *head, const char *bytes, size_t length, size_t step)
{
    struct http_body body = http_body_start(head);
    size_t done = 0;

    for (size_t arrived = 0; body.next != BODY_ENDED;) {
        size_t count;

        if (arrived == length)
            return -1;
        arrived = SMALLER(arrived + step, length);
        if (http_body_advance(&body, bytes + done, arrived - done, &count) < 0)
            return -1;
        done += count;
        require(done <= arrived && arrived - done <= 16 + step);
    }
    return (ssize_t)done;
}

/* Returns the length of the first request, or 0. */
static size_t check_request(const char *bytes, size_t length)
{
    size_t whole = 0, split = 0;
    const char *why = NULL;
    struct http_head head = { 0 };
    ssize_t body;
    int r = -EAGAIN;

    for (size_t arrived = 1; r == -EAGAIN && arrived <= length; arrived++)
        r = http_head_measure(bytes, arrived, &split, &why);
    require(http_head_measure(bytes, length, &whole, &why) == r && whole == split);
    if (r == 0)
        r = http_head_parse(bytes, whole, &head, &why);
    require((r == -EBADMSG) == (why != NULL));
    if (r < 0)
        return 0;
    check_written_head(&head, NULL);
    check_written_head(&head, "other.test");
    body = measure_body(&head, bytes + whole, length - whole, length);
    require(body == measure_body(&head, bytes + whole, length - whole, 1));
    if (body < 0)
        return 0;
    return whole + (size_t)body;
}

static void check_socks(const uint8_t *bytes, size_t length)
{
    struct socks_message message, again;
    auto_buf text = { 0 };
    const char *name = NULL;

    if (socks_parse_greeting(bytes, length, &message) == 0)
        require(message.length <= length && socks_parse_greeting(bytes, message.length - 1, &again) == -EAGAIN);
    if (socks_parse_login(bytes, length, &message) == 0)
        require(message.length <= length && socks_parse_login(bytes, message.length - 1, &again) == -EAGAIN);
    if (socks_parse_request(bytes, length, &message) < 0 || !message.is_connect)
        return;
    require(message.length <= length && socks_parse_request(bytes, message.length - 1, &again) == -EAGAIN);
    if (*message.target.name)
        name = message.target.name;
    socks_write_request(&text, name, &message.target.address, message.target.port);
    require(socks_parse_request((const uint8_t *)text.data, text.length, &again) == 0 && again.length == text.length);
    require_same_target(&again.target, &message.target);
}

void fuzz_one(const char *bytes, size_t length)
{
    check_socks((const uint8_t *)bytes, length);
    for (size_t count; (count = check_request(bytes, length)) > 0; length -= count)
        bytes += count;
}
