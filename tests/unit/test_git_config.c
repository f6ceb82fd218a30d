/* Values are read from git's configuration as git reads them. */
#include "tests/unit/unit.h"

#include "policy/git/config.h"
#include "tests/unit/fake_world.h"

TEST(the_syntax_is_that_of_git)
{
    static const struct {
        const char *text, *values;
    } rows[] = {
        { "[core]\n\thooksPath = a\n", "a|" },
        { "[CORE] HOOKSPATH=a", "a|" },
        { "\xEF\xBB\xBF[core]\r\nhookspath = a b \r\n", "a b|" },
        { "[core]\nhookspath = a # b\nhookspath = c;d", "a|c|" },
        { "[core]\nhookspath = \" a#b \"c", " a#b c|" },
        { "[core]\nhookspath = a\\\nb\\\r\nc", "abc|" },
        { "[core]\nhookspath = a\\\"\\\\\\t\\n", "a\"\\\t\n|" },
        { "[core]\nbare\n# c \\\nhookspath = a", "a|" },
        { "[core]\n# hookspath = a\n; hookspath = b", "" },
        { "[core]\neditor = a\\\nhookspath = b", "" },
        { "[core \"sub\"]\nhookspath = a\n[core.sub]\nhookspath = b", "" },
        { "[a \"\\\"] [core]\"] hookspath = a", "" },
        { "[core]\n[other]\nhookspath = a", "" },
        { "[core", "" },
    };

    for_rows(row, rows) {
        auto_free char *fact = format_text("/config = %s", row->text);
        struct world world = fake_world(LIST(fact));
        auto_strv values = { 0 };

        assert_int_equal(git_config_values(&world, "/config", "core.hookspath", &values, NULL), 0);
        check_list(&values, row->values);
    }
}

TEST(includes_are_followed_whatever_their_conditions)
{
    struct world world =
        fake_world(LIST("/r/config = [include]\npath = near\npath = /absent\n[includeIf \"gitdir:/no/\"]\npath = ~/far",
                        "/r/near = [core]\nhookspath = a", HOME "/far = [core]\nhookspath = b"));
    auto_strv values = { 0 }, includes = { 0 };

    assert_int_equal(git_config_values(&world, "/r/config", "core.hookspath", &values, &includes), 0);
    check_list(&values, "a|b|");
    check_list(&includes, "/r/near|/absent|" HOME "/far|");
}

TEST(a_file_that_includes_itself_comes_to_an_end)
{
    struct world world = fake_world(LIST("/config = [include]\npath = config\npath = config\n[core]\nhookspath = a"));
    auto_strv values = { 0 };

    assert_int_equal(git_config_values(&world, "/config", "core.hookspath", &values, NULL), 0);
    assert_true(strv_contains(&values, "a"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_syntax_is_that_of_git),
        cmocka_unit_test(includes_are_followed_whatever_their_conditions),
        cmocka_unit_test(a_file_that_includes_itself_comes_to_an_end),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
