/* What the relay lets a SOCKS5 proxy see, and what it tells the client. */
#include "tests/unit/unit.h"

#include "tests/unit/relay_scene.h"

#define CONNECT_GOOD "\5\1\0\3\11good.test\1\273"
#define REPLY(status) "\5" status "\0\1\0\0\0\0\0\0"
#define BYTES(literal) literal, sizeof(literal) - 1

/* The client offers GSSAPI too, which the proxy must not hear of. */
static void greet(struct scene *scene)
{
    scene_start(scene);
    say(scene->client, "\5\3\0\1\2");
    scene_accept(scene);
    hear(scene->proxy, "\5\2\0\2");
}

TEST(a_login_and_a_tunnel_are_relayed)
{
    struct scene scene;

    greet(&scene);
    pass(scene.proxy, scene.client, "\5\2");
    pass(scene.client, scene.proxy, "\1\4user\6secret");
    pass(scene.proxy, scene.client, "\1\0");
    pass(scene.client, scene.proxy, CONNECT_GOOD);
    pass(scene.proxy, scene.client, REPLY("\0") "hello");
    pass(scene.client, scene.proxy, "raw");
    close_fd(&scene.proxy);
    hear_end(scene.client);
    scene_end(&scene, "good.test:443|");
}

TEST(a_stand_in_becomes_its_name)
{
    struct scene scene;

    greet(&scene);
    say(scene.client, "\5\1\0\1\306\23\0\1\1\273early");
    pass(scene.proxy, scene.client, "\5\0");
    hear(scene.proxy, CONNECT_GOOD);
    pass(scene.proxy, scene.client, REPLY("\0"));
    hear(scene.proxy, "early");
    close_fd(&scene.proxy);
    scene_end(&scene, STAND_IN ":443|");
}

TEST(a_refused_request_does_not_reach_the_proxy)
{
    static const struct {
        const char *request;
        size_t length;
        const char *reply, *judged;
    } rows[] = {
        { BYTES("\5\1\0\3\11BAD.test.\0\120"), REPLY("\2"), "bad.test:80|" },
        { BYTES("\5\1\0\3\3::1\0\120"), REPLY("\2"), "::1:80|" },
        { BYTES("\5\1\0\4\0\0\0\0\0\0\0\0\0\0\377\377\300\0\2\3\0\120"), REPLY("\2"), "192.0.2.3:80|" },
        { BYTES("\5\2\0\3\11good.test\0\120"), REPLY("\7"), "unreadable|" },
        { BYTES("\5\3\0\1\0\0\0\0\0\0"), REPLY("\7"), "unreadable|" },
        { BYTES("\5\1\0\3\11good\0test\0\120"), REPLY("\1"), "unreadable|" },
        { BYTES("\5\1\0\3\0060x7f.1\0\120"), REPLY("\1"), "unreadable|" },
        { BYTES("\5\1\0\3\0\0\120"), REPLY("\1"), "unreadable|" },
        { BYTES("\5\1\0\2\0"), REPLY("\1"), "unreadable|" },
    };

    for_rows(row, rows) {
        struct scene scene;

        greet(&scene);
        pass(scene.proxy, scene.client, "\5\0");
        say_bytes(scene.client, row->request, row->length);
        hear_end(scene.proxy);
        close_fd(&scene.proxy);
        hear_bytes(scene.client, row->reply, sizeof(REPLY("\0")) - 1);
        hear_end(scene.client);
        scene_end(&scene, row->judged);
    }
}

TEST(nothing_follows_a_step_that_failed)
{
    struct scene scene;

    greet(&scene);
    pass(scene.proxy, scene.client, "\5\0");
    say(scene.client, CONNECT_GOOD "early");
    hear(scene.proxy, CONNECT_GOOD);
    pass(scene.proxy, scene.client, REPLY("\5"));
    hear_end(scene.proxy);
    close_fd(&scene.proxy);
    scene_end(&scene, "good.test:443|");

    greet(&scene);
    pass(scene.proxy, scene.client, "\5\2");
    say(scene.client, "\1\1u\1p" CONNECT_GOOD);
    hear(scene.proxy, "\1\1u\1p");
    say(scene.proxy, "\1\1");
    hear_end(scene.proxy);
    close_fd(&scene.proxy);
    hear(scene.client, "\1\1");
    scene_end(&scene, "");
}

TEST(other_methods_are_refused)
{
    struct scene scene;

    scene_start(&scene);
    say(scene.client, "\5\1\1");
    hear(scene.client, "\5\377");
    scene_end(&scene, "unreadable|");

    greet(&scene);
    say(scene.proxy, "\5\1");
    close_fd(&scene.proxy);
    hear(scene.client, "\5\377");
    scene_end(&scene, "");
}

TEST(a_proxy_that_is_down_ends_the_connection)
{
    struct scene scene;

    scene_start(&scene);
    close_fd(&scene.listener);
    say(scene.client, "\5\1\0");
    hear_end(scene.client);
    scene_end(&scene, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_login_and_a_tunnel_are_relayed),
        cmocka_unit_test(a_stand_in_becomes_its_name),
        cmocka_unit_test(a_refused_request_does_not_reach_the_proxy),
        cmocka_unit_test(nothing_follows_a_step_that_failed),
        cmocka_unit_test(other_methods_are_refused),
        cmocka_unit_test(a_proxy_that_is_down_ends_the_connection),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
