/* The framing of requests to an HTTP proxy. */
#include "tests/unit/unit.h"

#include "base/text.h"
#include "supervisor/net/http_body.h"

#define GET(url) "GET " url " HTTP/1.1\r\n\r\n"
#define CONNECT(target) "CONNECT " target " HTTP/1.1\r\n\r\n"
#define POST(fields) "POST http://a.test/ HTTP/1.1\r\n" fields "\r\n\r\n"

static int read_head(const char *text, struct http_head *ret)
{
    const char *why = NULL;
    size_t length = 0;
    int r = http_head_measure(text, strlen(text), &length, &why);

    if (r == 0)
        r = http_head_parse(text, length, ret, &why);
    assert_int_equal(r == -EBADMSG, why != NULL);
    return r;
}

TEST(targets_are_read)
{
    static const struct {
        const char *text, *host;
        int port;
    } rows[] = {
        { GET("http://a.test/"), "a.test", 80 },
        { GET("HTTP://A.Test.:8080"), "a.test", 8080 },
        { GET("https://a.test/@scope/x?y=http://b.test/"), "a.test", 443 },
        { GET("ftp://192.0.2.1/"), "192.0.2.1", 21 },
        { GET("http://[2001:db8::1]/"), "2001:db8::1", 80 },
        { CONNECT("a.test:65535"), "a.test", 65535 },
        { CONNECT("[::ffff:192.0.2.1]:22"), "192.0.2.1", 22 },
        { "CONNECT a.test:443 HTTP/1.0\r\nContent-Length: 0\r\n\r\n", "a.test", 443 },
    };

    for_rows(row, rows) {
        struct http_head head = { 0 };
        struct ip_text address;

        check(read_head(row->text, &head) == 0, "%s", row->text);
        address = ip_format(&head.target.address);
        assert_string_equal(*head.target.name ? head.target.name : address.text, row->host);
        assert_int_equal(head.target.port, row->port);
    }
}

TEST(what_could_be_read_in_two_ways_is_refused)
{
    static const char *const rows[] = {
        GET("/"),
        GET("*"),
        GET("a.test:80"),
        GET("gopher://a.test/"),
        GET("http:///a.test/"),
        GET("http://a.test@b.test/"),
        GET("http://a.test:80@b.test/"),
        GET("http://a.test?@b.test/"),
        GET("http://a.test#@b.test/"),
        GET("http://b.test\\.a.test/"),
        GET("http://%62.test/"),
        GET("http://a.test../"),
        GET("http://\xC3\xA9.test/"),
        GET("http://2130706433/"),
        GET("http://0x7f.1/"),
        GET("http://0177.0.0.1/"),
        GET("http://127.0.0.1./"),
        GET("http://[a.test]/"),
        GET("http://[192.0.2.1]/"),
        GET("http://[fe80::1%25lo]/"),
        GET("http://[::1]x/"),
        GET("http://a.test:/"),
        GET("http://a.test:0/"),
        GET("http://a.test:080/"),
        GET("http://a.test:65616/"),
        GET("http://a.test/ http://b.test/"),
        GET("http://a.test/\thttp://b.test/"),
        GET(" http://a.test/"),
        CONNECT("a.test"),
        CONNECT("a.test:443/"),
        CONNECT("::1:443"),
        CONNECT("http://a.test/"),
        "connect http://a.test/ HTTP/1.1\r\n\r\n",
        "CONNECT a.test:443 HTTP/1.1\r\nContent-Length: 1\r\n\r\n",
        "GET http://a.test/\r\n\r\n",
        "GET http://a.test/ HTTP/1.1\n",
        "PRI * HTTP/2.0\r\n\r\n",
        "POST http://a.test/ HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n",
        POST("A: b\nC: d"),
        POST("A: b\rC: d"),
        POST("A: b\r\n c: d"),
        POST("A: \v"),
        POST("A"),
        POST(": b"),
        POST("Content-Length : 1"),
        POST("Content-Length:"),
        POST("Content-Length: +1"),
        POST("Content-Length: 010"),
        POST("Content-Length: 1, 1"),
        POST("Content-Length: 18446744073709551617"),
        POST("Content-Length: 1\r\ncontent-length: 1"),
        POST("Content-Length: 1\r\nTransfer-Encoding: chunked"),
        POST("Content-Length: 1\r\nConnection: close, content-length"),
        POST("Transfer-Encoding: gzip, chunked"),
        POST("Transfer-Encoding: identity"),
    };

    for_rows(row, rows)
        check(read_head(*row, &(struct http_head){ 0 }) == -EBADMSG, "%s", *row);
}

TEST(a_head_has_a_limit)
{
    int room = (int)(HTTP_MAX_HEAD - strlen(POST("A: ")));
    auto_free char *fits = format_text(POST("A: %*s"), room, ""),
                   *too_large = format_text(POST("A: %*s"), room + 1, "");

    assert_int_equal(read_head(fits, &(struct http_head){ 0 }), 0);
    assert_int_equal(read_head(too_large, &(struct http_head){ 0 }), -EBADMSG);
}

TEST(the_proxy_gets_one_host)
{
    static const struct {
        const char *text, *name, *expected;
    } rows[] = {
        { POST("A: b\r\nhost: b.test\r\nHost: c.test"), NULL, POST("Host: a.test\r\nA: b") },
        { GET("http://[::1]/x"), "a.test", "GET http://a.test:80/x HTTP/1.1\r\nHost: a.test:80\r\n\r\n" },
        { CONNECT("192.0.2.1:22"), "a.test", "CONNECT a.test:22 HTTP/1.1\r\nHost: a.test:22\r\n\r\n" },
        { POST("Connection: keep-alive\r\nContent-Length: 1"), NULL,
          POST("Host: a.test\r\nConnection: keep-alive\r\nContent-Length: 1") },
        /* Nothing may follow a body that the proxy might not read. */
        { POST("Proxy-Connection: keep-alive\r\nContent-Length: 1\r\nExpect: 100-continue"), NULL,
          POST("Host: a.test\r\nContent-Length: 1\r\nExpect: 100-continue\r\nConnection: close") },
        { "GET http://a.test/ HTTP/1.1\r\nConnection: keep-alive\r\nContent-Length: 1\r\n\r\n", NULL,
          "GET http://a.test/ HTTP/1.1\r\nHost: a.test\r\nContent-Length: 1\r\nConnection: close\r\n\r\n" },
    };

    for_rows(row, rows) {
        auto_buf out = { 0 };
        struct http_head head;

        assert_int_equal(read_head(row->text, &head), 0);
        http_head_write(&out, &head, row->name);
        assert_string_equal(buf_text(&out), row->expected);
    }
}

TEST(chunks_are_framed)
{
    static const struct {
        const char *text, *rest; /* no rest if it is refused */
        bool ends;
    } rows[] = {
        { "1\r\na\r\n0\r\n\r\nGET", "GET", true },
        { "00A\r\n0\r\n\r\n12345\r\n000\r\n\r\n", "", true },
        { "5\r\nab", "" },
        { "1\r\na\r\n1f", "1f" },
        { "0\r\n\r", "\r" },
        { "\r\n" },
        { "1\na" },
        { "1 \r\n" },
        { "0x1\r\n" },
        { "-1\r\n" },
        { "1;a=b\r\n" },
        { "1\r\nab" },
        { "80000000\r\n" },
        { "10000000000000001\r\n" },
        { "0\r\nA: b\r\n\r\n" },
    };

    for_rows(row, rows) {
        struct http_body body = http_body_start(&(struct http_head){ .is_chunked = true });
        size_t length = 0;
        int r = http_body_advance(&body, row->text, strlen(row->text), &length);

        check((r == 0) == (row->rest != NULL), "%s", row->text);
        if (row->rest)
            check(text_equal(row->text + length, row->rest) && (body.next == BODY_ENDED) == row->ends, "%s", row->text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(targets_are_read),   cmocka_unit_test(what_could_be_read_in_two_ways_is_refused),
        cmocka_unit_test(a_head_has_a_limit), cmocka_unit_test(the_proxy_gets_one_host),
        cmocka_unit_test(chunks_are_framed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
