/* The proxies that variables name. */
#include "tests/unit/unit.h"

#include "policy/net/proxies.h"
#include "policy/secrets/env_files.h"
#include "tests/unit/fake_world.h"

static void check_proxies(const struct world *world, const char *expected)
{
    auto_buf found = { 0 };
    struct proxies proxies;

    proxies_from_variables(world, &proxies);
    for (const struct proxy *proxy = proxies.items; proxy < proxies.items + proxies.count; proxy++) {
        if (*proxy->name)
            buf_printf(&found, "%s:%u", proxy->name, proxy->port);
        else
            buf_add_text(&found, endpoint_format(&(struct endpoint){ .ip = proxy->address, .port = proxy->port }).text);
        buf_printf(&found, "%s%s|", proxy->is_readable ? "" : " unreadable", proxy->is_trusted ? "" : " untrusted");
    }
    assert_string_equal(buf_text(&found), expected);
}

TEST(each_spelling_is_read)
{
    static const struct {
        const char *fact, *expected;
    } rows[] = {
        { "http_proxy=http://p.test:3128", "p.test:3128|" },
        { "HTTPS_PROXY=HTTP://P.Test.:3128/", "p.test:3128|" },
        { "ftp_proxy=p.test:3128", "p.test:3128|" },
        { "ALL_PROXY=socks5h://localhost:7890", "127.0.0.1:7890|" },
        { "npm_config_https_proxy=http://u:a@b@192.0.2.1:8080/x@y", "192.0.2.1:8080|" },
        { "PIP_PROXY=u:secret@[2001:DB8::1]:8080", "[2001:db8::1]:8080|" },
        { "http_proxy=p.test", "p.test:80|p.test:1080|" },
        { "http_proxy=http://[::1]/", "[::1]:80|[::1]:1080|" },
        { "all_proxy=socks5://p.test", "p.test:1080|" },
        { "all_proxy=socks4a://p.test", "p.test:1080 unreadable|" },
        { "https_proxy=https://p.test", "p.test:443 unreadable|" },
        { "http_proxy=", "" },
        { "http_proxy=http://", "" },
        { "http_proxy=gopher://p.test:70", "" },
        { "http_proxy=http://p.test:65536", "" },
        { "http_proxy=not a proxy", "" },
        { "no_proxy=p.test:3128", "" },
    };

    for_rows(row, rows) {
        struct world world = fake_world(LIST(row->fact));

        check_proxies(&world, row->expected);
    }
}

TEST(a_proxy_is_listed_once)
{
    struct world world = fake_world(LIST("https_proxy=https://127.0.0.1:7890", "HTTP_PROXY=http://localhost:7890",
                                         "all_proxy=socks5://127.0.0.1:7891"));

    check_proxies(&world, "127.0.0.1:7890|127.0.0.1:7891|");
}

TEST(one_from_a_projects_env_file_is_not_trusted)
{
    const char *file = PROJECT "/.env = https_proxy=a.test:1\nHTTP_PROXY=b.test:1\n";
    struct world world = fake_world(LIST("https_proxy=a.test:1", "http_proxy=b.test:1", "HTTP_PROXY=b.test:1", file));

    assert_int_equal(distrust_env_files(&world, PROJECT), 0);
    check_proxies(&world, "a.test:1 untrusted|b.test:1|");
    strv_free(&world.untrusted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spelling_is_read),
        cmocka_unit_test(a_proxy_is_listed_once),
        cmocka_unit_test(one_from_a_projects_env_file_is_not_trusted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
