/* How a rule for hosts is written, and the cause that a bad one is refused with. */
#include "tests/unit/unit.h"

#include "base/text.h"
#include "policy/net/host_rule.h"

TEST(each_form_comes_to_one_spelling)
{
    static const struct {
        const char *text, *spelling;
    } rows[] = {
        { "Example.COM.", "example.com" },
        { "example.com.:443", "example.com:443" },
        { "db", "db" },
        { "_ldap._tcp.a-b.test", "_ldap._tcp.a-b.test" },
        { "1password.com", "1password.com" },
        { "0x.org", "0x.org" },
        { "1.2.3.4.nip.test", "1.2.3.4.nip.test" },
        { "xn--bcher-kva.test", "xn--bcher-kva.test" },
        { "*.GitHub.com:443", "*.github.com:443" },
        { "a.test:*", "a.test" },
        { "*", "*" },
        { "*:22", "*:22" },
        { "10.0.0.1", "10.0.0.1" },
        { "10.0.0.1/32:65535", "10.0.0.1:65535" },
        { "10.1.2.3/9", "10.0.0.0/9" },
        { "0.0.0.0/0", "0.0.0.0/0" },
        { "::1", "::1" },
        { "2001:DB8:0::1:443", "2001:db8::1:443" },
        { "::/0", "::/0" },
        { "::ffff:10.0.0.0/104", "10.0.0.0/8" },
        { "[::1]:80", "[::1]:80" },
        { "[2001:db8::/32]:443", "[2001:db8::/32]:443" },
        /* Trae's. */
        { "[192.168.1.100]", "192.168.1.100" },
        { "[10.0.0.0/8]", "10.0.0.0/8" },
        { "[10.0.0.0/8]:22", "10.0.0.0/8:22" },
        { "[ff::01/64]", "ff::/64" },
        { "[10.0.0.1]:80,443", "10.0.0.1:80,443" },
    };

    for_rows(row, rows) {
        auto_buf spelling = { 0 };
        struct error error = { "" };
        struct host_rule rule;

        check(host_rule_parse(row->text, &rule, &error) == 0, "%s", error.text);
        host_rule_format(&spelling, &rule);
        assert_string_equal(buf_text(&spelling), row->spelling);
        assert_true(host_rule_texts_agree(row->text, row->spelling));
    }
    assert_false(host_rule_texts_agree("a.test", "a.test:80"));
}

static void check_refused(const char *text, const char *cause)
{
    struct error error = { "" };
    struct host_rule rule;

    check(host_rule_parse(text, &rule, &error) == -EINVAL, "%s", text);
    check(strstr(error.text, cause), "%s", error.text);
}

TEST(a_bad_rule_gets_its_cause)
{
    static const struct {
        const char *text, *cause;
    } rows[] = {
        { "https://a.test:8443/x?y", "not a URL; write a.test:8443" },
        { "ssh://git@a.test/x", "not a URL; write a.test" },
        { "file:///etc", "not a URL" },
        { "git@a.test", "write a.test" },
        { "git@a.test:me/x.git", "not a login" },
        { "a.test/x", "no path, and only an address has a mask; write a.test" },
        { "a.test/", "no path" },
        { "a.test:80/x", "no path" },
        { "a.test b.test", "no spaces" },
        { "a.test\n", "no spaces" },
        { "a.test,b.test", "not a list" },
        { "a.test:80,b.test:80", "not a list" },
        { "10.0.0.1,10.0.0.2", "not a list" },
        { "a.*.test", "only be the first part" },
        { "**.a.test", "only be the first part" },
        { "*a.test", "write *.a.test" },
        { ".a.test", "write *.a.test" },
        { "192.168.*", "takes a mask" },
        { "!a.test", "no exceptions" },
        { "--", "start with -" },
        { "--net", "start with -" },
        { "a..test", "empty part" },
        { "a.test..", "empty part" },
        { "a.te$t", "only letters" },
        { "b\u00FCcher.test", "xn--" },
        { "", "host is missing" },
        { ".", "host is missing" },
        { ":80", "host is missing" },
        { "a.test:", "from 1 to 65535" },
        { "a.test:0", "from 1 to 65535" },
        { "a.test:70000", "from 1 to 65535" },
        { "a.test:18446744073709551696", "from 1 to 65535" },
        { "a.test:https", "from 1 to 65535" },
        { "a.test:+80", "from 1 to 65535" },
        { "a.test:80,", "from 1 to 65535" },
        { "a.test:80-90", "no ranges" },
        { "10.0.0.0/33", "from 0 to 32" },
        { "10.0.0.0/", "from 0 to 32" },
        { "10.0.0.0/255.0.0.0", "number of bits" },
        { "::/129", "from 0 to 128" },
        { "1.2.3", "four numbers" },
        { "1.2.3.256", "four numbers" },
        { "1.2.3.4.", "four numbers" },
        { "010.1.1.1", "no leading zeros" },
        { "0x7f.1", "four numbers" },
        { "2130706433", "four numbers" },
        { "*.10.0.0.1", "four numbers" },
        { "a.test:80:90", "no IPv6 address" },
        { "2001:db8::/32:443", "needs brackets" },
        { "fe80::1%eth0", "leave out the %" },
        { "[::1", "closing ]" },
        { "[::1]80", "only :PORT" },
        { "[::]/0", "inside the brackets" },
        { "[a.test]:80", "write a.test" },
    };

    for_rows(row, rows)
        check_refused(row->text, row->cause);
}

static char *repeat(const char *start, const char *piece, size_t count)
{
    auto_buf text = { 0 };

    buf_add_text(&text, start);
    while (count-- > 0)
        buf_add_text(&text, piece);
    return strdup(buf_text(&text));
}

TEST(lengths_are_limited)
{
    static const struct {
        const char *start, *piece;
        size_t most;
        const char *cause;
    } rows[] = {
        { "", "a", 63, "at most 63" },
        { "a", ".a", 126, "at most 253" },
        { "a.test:1", ",1", MAX_RULE_PORTS - 1, "at most 64 ports" },
    };
    auto_free char *endless = repeat("", "a.", 100000);

    for_rows(row, rows) {
        auto_free char *fits = repeat(row->start, row->piece, row->most);
        auto_free char *exceeds = repeat(row->start, row->piece, row->most + 1);

        assert_true(host_rule_texts_agree(fits, fits));
        check_refused(exceeds, row->cause);
    }
    check_refused(endless, "a rule has at most");
}

TEST(only_a_normal_name_is_valid)
{
    assert_true(host_name_is_valid("a-1._b.test"));
    for (const char *const *name = LIST("", "A.test", "a.test.", "*.test", "1.2.3.4", "::1", "0x7f", "a b"); *name;
         name++)
        check(!host_name_is_valid(*name), "%s", *name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_comes_to_one_spelling),
        cmocka_unit_test(a_bad_rule_gets_its_cause),
        cmocka_unit_test(lengths_are_limited),
        cmocka_unit_test(only_a_normal_name_is_valid),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
