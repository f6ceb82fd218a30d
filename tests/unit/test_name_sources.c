/* What stile takes from resolv.conf and /etc/hosts, and the stand-ins that it gives for names. */
#include "tests/unit/unit.h"

#include "base/text.h"
#include "policy/net/name_sources.h"
#include "supervisor/net/stand_ins.h"
#include "tests/unit/fake_world.h"

#define CLUSTER "/etc/resolv.conf = search ns.svc.cluster.local svc.cluster.local\noptions edns0 ndots:5\n"

static struct ip_address ip(const char *text)
{
    struct ip_address address;

    assert_true(ip_parse(text, &address));
    return address;
}

static void read_resolver(const char *fact, const char *own_name, struct resolver *ret)
{
    struct world world = fake_world(LIST(fact));

    resolver_read(&world, own_name, ret);
}

TEST(resolv_conf_is_read_as_the_c_library_reads_it)
{
    static const struct {
        const char *fact, *own_name, *expected;
    } rows[] = {
        { "/etc/", "box", "127.0.0.1:53 1" },
        { "/etc/", "box.corp.test", "127.0.0.1:53 corp.test 1" },
        { "/etc/resolv.conf = # nameserver 192.0.2.9\r\nnameserver\t192.0.2.1 ; old\r\nnameserver 2001:db8::1", "",
          "192.0.2.1:53 [2001:db8::1]:53 1" },
        { "/etc/resolv.conf = nameserver fe80::1%7\nnameserver none\n", "", "[fe80::1]:53 1" },
        { "/etc/resolv.conf = domain a.test\nsearch B.test. c.test # d.test\noptions ndots:99", "box.corp.test",
          "127.0.0.1:53 b.test c.test 15" },
        { "/etc/resolv.conf = search .\n", "box.corp.test", "127.0.0.1:53 1" },
    };

    for_rows(row, rows) {
        struct resolver resolver;
        auto_buf got = { 0 };

        read_resolver(row->fact, row->own_name, &resolver);
        for (size_t i = 0; i < resolver.server_count; i++)
            buf_printf(&got, "%s ", endpoint_format(&resolver.servers[i]).text);
        for (size_t i = 0; i < resolver.domain_count; i++)
            buf_printf(&got, "%s ", resolver.domains[i]);
        buf_printf(&got, "%u", resolver.least_dots);
        assert_string_equal(buf_text(&got), row->expected);
    }
}

TEST(a_query_is_also_read_without_its_search_domains)
{
    static const struct {
        const char *fact, *query, *readings, *typed;
    } rows[] = {
        { CLUSTER, "example.test.ns.svc.cluster.local",
          "example.test.ns.svc.cluster.local|example.test|example.test.ns|", "example.test" },
        { CLUSTER, "db.ns.svc.cluster.local", "db.ns.svc.cluster.local|db|db.ns|", "db.ns.svc.cluster.local" },
        { CLUSTER, "svc.cluster.local", "svc.cluster.local|", "svc.cluster.local" },
        { CLUSTER, "mysvc.cluster.local", "mysvc.cluster.local|", "mysvc.cluster.local" },
        { "/etc/resolv.conf = search corp.test", "a.b.corp.test", "a.b.corp.test|a.b|", "a.b.corp.test" },
    };

    for_rows(row, rows) {
        struct name_readings readings;
        struct resolver resolver;
        auto_strv names = { 0 };

        read_resolver(row->fact, "", &resolver);
        resolver_read_name(&resolver, row->query, &readings);
        strv_add_all(&names, (char *const *)readings.names);
        check_list(&names, row->readings);
        assert_string_equal(resolver_typed_name(&resolver, &readings), row->typed);
    }
}

TEST(a_search_asks_in_the_order_that_ndots_gives)
{
    auto_strv few_dots = { 0 }, enough_dots = { 0 };
    struct resolver resolver;

    read_resolver("/etc/resolv.conf = search a.test b.test", "", &resolver);
    resolver_list_queries(&resolver, "db", &few_dots);
    check_list(&few_dots, "db.a.test|db.b.test|db|");
    resolver_list_queries(&resolver, "db.eu", &enough_dots);
    check_list(&enough_dots, "db.eu|db.eu.a.test|db.eu.b.test|");
}

TEST(the_hosts_file_names_addresses_but_not_this_machine)
{
    struct world world =
        fake_world(LIST("/etc/hosts = 127.0.0.1 localhost ads.test gate\n0.0.0.0 more.test\r\n"
                        "192.0.2.1 DB.test db # old.test\n#192.0.2.1 gone.test\n192.0.2.1\tsecond.test",
                        "https_proxy=http://gate:3128"));
    struct ip_address listed = ip("::ffff:192.0.2.1"), own = ip("127.0.0.1");
    const char *found[MAX_LISTED_NAMES + 1];
    struct name_sources *sources;
    auto_strv names = { 0 };
    struct error error;

    assert_int_equal(name_sources_read(&world, "Box", &sources, &error), 0);
    hosts_file_find(&sources->hosts, &listed, found);
    strv_add_all(&names, (char *const *)found);
    check_list(&names, "db.test|db|second.test|");
    assert_int_equal(hosts_file_find(&sources->hosts, &own, found), 0);
    assert_string_equal(sources->proxies.items[0].name, "");
    assert_true(ip_equal(&sources->proxies.items[0].address, &own));
    name_sources_free(sources);
}

static void stand_ins_free(struct stand_ins **all)
{
    for (size_t i = 0; i < STAND_IN_SLOTS; i++)
        free((*all)->slots[i]);
    free(*all);
}

/* With more names than it has addresses, the table must still give each new one its own meaning. */
TEST(a_stand_in_means_the_name_that_it_was_last_given_for)
{
    CLEANUP(stand_ins_free) struct stand_ins *all = calloc(1, sizeof(*all));
    struct resolved_name meaning = { .is_looked_up = true, .address = ip("192.0.2.1") }, found;
    struct ip_address stand_in, again, other_family = ip("fd73:7469:6c65::");

    for (int i = 0; i < 2 * STAND_IN_SLOTS; i++) {
        snprintf(meaning.name, sizeof(meaning.name), "host%d.test", i);
        assert_int_equal(stand_in_make(all, &meaning, &stand_in), 0);
        assert_true(stand_in_find(all, &stand_in, &found));
        assert_string_equal(found.name, meaning.name);
        assert_int_equal(stand_in_make(all, &meaning, &again), 0);
        assert_true(ip_equal(&stand_in, &again));
    }
    assert_non_null(after_prefix(ip_format(&stand_in).text, "198.19."));
    memcpy(other_family.bytes + 14, stand_in.bytes + 14, 2);
    assert_false(stand_in_find(all, &other_family, &found));
    assert_false(stand_in_find(all, &meaning.address, &found));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resolv_conf_is_read_as_the_c_library_reads_it),
        cmocka_unit_test(a_query_is_also_read_without_its_search_domains),
        cmocka_unit_test(a_search_asks_in_the_order_that_ndots_gives),
        cmocka_unit_test(the_hosts_file_names_addresses_but_not_this_machine),
        cmocka_unit_test(a_stand_in_means_the_name_that_it_was_last_given_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
