/* What the relay lets an HTTP proxy see, and what it tells the client. */
#include "tests/unit/unit.h"

#include "tests/unit/relay_scene.h"

#define GET(host) "GET http://" host "/ HTTP/1.1\r\nHost: " host "\r\n\r\n"
#define POST(fields) "POST http://good.test/ HTTP/1.1\r\nHost: good.test\r\n" fields "\r\n\r\n"
#define CONNECT(target) "CONNECT " target " HTTP/1.1\r\nHost: " target "\r\n\r\n"
#define OK "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
#define LOG_IN "HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n"

#define start_with(scene, request) \
    (scene_start(scene), say((scene)->client, request), scene_accept(scene), hear((scene)->proxy, request))

static void start_tunnel(struct scene *scene)
{
    start_with(scene, CONNECT("good.test:443"));
    pass(scene->proxy, scene->client, OK);
}

/* The proxy gets nothing more, and closes as a real one does then. */
static void end_proxy(struct scene *scene)
{
    hear_end(scene->proxy);
    close_fd(&scene->proxy);
}

TEST(a_refused_request_makes_no_connection)
{
    static const struct {
        const char *request, *status, *words, *judged;
    } rows[] = {
        { GET("bad.test"), "403", "bad.test:80", "bad.test:80|" },
        { CONNECT("[2001:db8::1]:443") "early", "403", "[2001:db8::1]:443", "2001:db8::1:443|" },
        { GET("2130706433"), "400", "target", "unreadable|" },
        { "GET http://good.test/ HTTP/1.1\n", "400", "CR LF", "unreadable|" },
    };

    for_rows(row, rows) {
        struct scene scene;

        scene_start(&scene);
        say_bytes(scene.client, row->request, strlen(row->request));
        hear_refusal(scene.client, row->status, row->words);
        scene_end(&scene, row->judged);
    }
}

TEST(another_protocol_is_closed)
{
    struct scene scene;

    scene_start(&scene);
    say(scene.client, "\x16\x03\x01");
    hear_end(scene.client);
    scene_end(&scene, "unreadable|");
}

TEST(each_request_is_judged_and_replies_keep_their_order)
{
    struct scene scene;

    start_with(&scene, GET("good.test"));
    pass(scene.proxy, scene.client, OK);
    say(scene.client, "\r\n" GET("good2.test") GET("bad.test") GET("good.test"));
    hear(scene.proxy, GET("good2.test"));
    hear_end(scene.proxy);
    pass(scene.proxy, scene.client, OK);
    close_fd(&scene.proxy);
    hear_refusal(scene.client, "403", "bad.test");
    scene_end(&scene, "good.test:80|good2.test:80|bad.test:80|");
}

TEST(a_body_ends_where_its_framing_says)
{
    struct scene scene;

    start_with(&scene, POST("Content-Length: 5") "GET h");
    pass(scene.client, scene.proxy, POST("Transfer-Encoding: chunked") "3\r\nGE");
    pass(scene.client, scene.proxy, "T\r\n0\r\n\r\n");
    pass(scene.client, scene.proxy, POST("Transfer-Encoding: chunked"));
    say(scene.client, "1;\n" GET("bad.test"));
    end_proxy(&scene);
    hear_refusal(scene.client, "400", "chunk");
    scene_end(&scene, "good.test:80|good.test:80|good.test:80|unreadable|");
}

TEST(a_body_may_wait_for_continue)
{
    struct scene scene;

    start_with(&scene, POST("Content-Length: 4\r\nExpect: 100-continue\r\nConnection: close"));
    pass(scene.proxy, scene.client, "HTTP/1.1 100 Continue\r\n\r\n");
    pass(scene.client, scene.proxy, "body");
    pass(scene.proxy, scene.client, OK);
    close_fd(&scene.proxy);
    hear_end(scene.client);
    scene_end(&scene, "good.test:80|");
}

TEST(a_client_that_has_ended_gets_its_reply)
{
    struct scene scene;

    start_with(&scene, GET("good.test"));
    shutdown(scene.client, SHUT_WR);
    hear_end(scene.proxy);
    pass(scene.proxy, scene.client, OK);
    close_fd(&scene.proxy);
    hear_end(scene.client);
    scene_end(&scene, "good.test:80|");
}

TEST(a_tunnel_takes_early_data_and_a_name_for_a_stand_in)
{
    struct scene scene;

    scene_start(&scene);
    say(scene.client, CONNECT(STAND_IN ":443") "early");
    shutdown(scene.client, SHUT_WR);
    scene_accept(&scene);
    hear(scene.proxy, CONNECT("good.test:443"));
    say(scene.proxy, "HTTP/1.");
    say(scene.proxy, "0 200 OK\r\n\r\n");
    hear(scene.client, "HTTP/1.0 200 OK\r\n\r\n");
    hear(scene.proxy, "early");
    hear_end(scene.proxy);
    pass(scene.proxy, scene.client, "late");
    close_fd(&scene.proxy);
    hear_end(scene.client);
    scene_end(&scene, STAND_IN ":443|");
}

TEST(what_follows_a_failed_connect_is_judged)
{
    struct scene scene;

    scene_start(&scene);
    say(scene.client, CONNECT("good.test:443") GET("bad.test"));
    scene_accept(&scene);
    hear(scene.proxy, CONNECT("good.test:443"));
    pass(scene.proxy, scene.client, LOG_IN);
    end_proxy(&scene);
    hear_refusal(scene.client, "403", "bad.test");
    scene_end(&scene, "good.test:443|bad.test:80|");
}

/* So an earlier reply's 200 opens no tunnel, and the second try after a 407 does. */
TEST(each_connect_has_a_connection_of_its_own)
{
    struct scene scene;

    start_with(&scene, GET("good.test"));
    say(scene.client, CONNECT("good.test:1"));
    hear_end(scene.proxy);
    pass(scene.proxy, scene.client, OK);
    scene_accept(&scene);
    hear(scene.proxy, CONNECT("good.test:1"));
    pass(scene.proxy, scene.client, LOG_IN);
    say(scene.client, CONNECT("good.test:2"));
    end_proxy(&scene);
    scene_accept(&scene);
    hear(scene.proxy, CONNECT("good.test:2"));
    pass(scene.proxy, scene.client, OK);
    pass(scene.client, scene.proxy, "\0raw");
    close_fd(&scene.proxy);
    scene_end(&scene, "good.test:80|good.test:1|good.test:2|");
}

TEST(a_tunnel_stays_open_towards_a_proxy_that_has_ended)
{
    struct scene scene;

    start_tunnel(&scene);
    shutdown(scene.proxy, SHUT_WR);
    hear_end(scene.client);
    say(scene.client, "more");
    shutdown(scene.client, SHUT_WR);
    hear(scene.proxy, "more");
    hear_end(scene.proxy);
    scene_end(&scene, "good.test:443|");
}

static char byte_at(size_t offset)
{
    return (char)(offset % 251);
}

/* Sends until the way is full, so that the relay has to wait, and then takes all of it. */
static void fill_and_drain(int from, int to)
{
    char block[251 * 256];
    size_t sent = 0;

    for (size_t i = 0; i < sizeof(block); i++)
        block[i] = byte_at(i);
    for (size_t heard = 0; heard < 32 << 20;) {
        ssize_t count;

        while ((count = send(from, block + sent % 251, sizeof(block) - 251, MSG_DONTWAIT)) > 0)
            sent += (size_t)count;
        for (size_t length; heard < sent; heard += length) {
            length = SMALLER(sent - heard, sizeof(block) - 251);
            hear_bytes(to, block + heard % 251, length);
        }
    }
}

TEST(a_bulk_of_data_arrives_whole)
{
    struct scene scene;

    start_tunnel(&scene);
    fill_and_drain(scene.proxy, scene.client);
    fill_and_drain(scene.client, scene.proxy);
    close_fd(&scene.proxy);
    scene_end(&scene, "good.test:443|");

    start_with(&scene, POST("Content-Length: 1000000000"));
    fill_and_drain(scene.client, scene.proxy);
    close_fd(&scene.proxy);
    scene_end(&scene, "good.test:80|");
}

TEST(urgent_data_does_not_stall_a_tunnel)
{
    struct scene scene;

    start_tunnel(&scene);
    assert_int_equal(send(scene.client, "!", 1, MSG_OOB), 1);
    pass(scene.client, scene.proxy, "next");
    close_fd(&scene.proxy);
    scene_end(&scene, "good.test:443|");
}

TEST(a_reset_does_not_pass_for_an_end)
{
    struct scene scene;

    start_with(&scene, GET("good.test"));
    pass(scene.proxy, scene.client, "HTTP/1.0 200 OK\r\n\r\nhalf of");
    reset(&scene.proxy);
    assert_int_equal(or_errno(recv(scene.client, &(char){ 0 }, 1, 0)), -ECONNRESET);
    scene_end(&scene, "good.test:80|");
}

TEST(a_proxy_that_is_down_is_reported)
{
    struct scene scene;

    scene_start(&scene);
    close_fd(&scene.listener);
    say(scene.client, CONNECT("good.test:443"));
    hear_refusal(scene.client, "502", strerror(ECONNREFUSED));
    scene_end(&scene, "good.test:443|");
}

TEST(the_proxys_other_addresses_are_tried)
{
    struct scene scene;

    scene_start_at(&scene, ip_from_v4(INADDR_LOOPBACK + 1));
    say(scene.client, GET("good.test"));
    scene_accept(&scene);
    hear(scene.proxy, GET("good.test"));
    close_fd(&scene.proxy);
    scene_end(&scene, "good.test:80|");
}

TEST(a_client_that_leaves_ends_its_relay)
{
    struct scene scene;

    scene_start(&scene);
    say(scene.client, "GET http://good");
    scene_end(&scene, "");

    scene_start(&scene);
    say(scene.client, GET("ask.test"));
    scene_end(&scene, "ask.test:80|");

    start_with(&scene, CONNECT("good.test:443"));
    close_fd(&scene.client);
    end_proxy(&scene);
    scene_end(&scene, "good.test:443|");

    /* Here the proxy stays open, and silent. */
    start_tunnel(&scene);
    reset(&scene.client);
    scene_end(&scene, "good.test:443|");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refused_request_makes_no_connection),
        cmocka_unit_test(another_protocol_is_closed),
        cmocka_unit_test(each_request_is_judged_and_replies_keep_their_order),
        cmocka_unit_test(a_body_ends_where_its_framing_says),
        cmocka_unit_test(a_body_may_wait_for_continue),
        cmocka_unit_test(a_client_that_has_ended_gets_its_reply),
        cmocka_unit_test(a_tunnel_takes_early_data_and_a_name_for_a_stand_in),
        cmocka_unit_test(what_follows_a_failed_connect_is_judged),
        cmocka_unit_test(each_connect_has_a_connection_of_its_own),
        cmocka_unit_test(a_tunnel_stays_open_towards_a_proxy_that_has_ended),
        cmocka_unit_test(a_bulk_of_data_arrives_whole),
        cmocka_unit_test(urgent_data_does_not_stall_a_tunnel),
        cmocka_unit_test(a_reset_does_not_pass_for_an_end),
        cmocka_unit_test(a_proxy_that_is_down_is_reported),
        cmocka_unit_test(the_proxys_other_addresses_are_tried),
        cmocka_unit_test(a_client_that_leaves_ends_its_relay),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
