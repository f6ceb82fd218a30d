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

/* "key=value|" for each, or "key|". */
static void check_settings(const struct git_settings *settings, const char *expected)
{
    auto_buf joined = { 0 };

    for (size_t i = 0; i < settings->count; i++) {
        buf_add_text(&joined, settings->items[i].key);
        if (settings->items[i].value)
            buf_printf(&joined, "=%s", settings->items[i].value);
        buf_add_char(&joined, '|');
    }
    assert_string_equal(buf_text(&joined), expected);
}

TEST(all_settings_are_read_in_the_order_of_git)
{
    struct world world = fake_world(LIST(
        "/r/config = [A \"B.\\c\"] Bare\nEmpty =\n[include] path = more\n[X.Y] z = 1\t2", "/r/more = [in]\nside = 1"));
    auto_git_settings settings = { 0 };
    auto_strv includes = { 0 };

    assert_int_equal(git_config_read(&world, "/absent", &settings, &includes), 0);
    assert_int_equal(git_config_read(&world, "/r/config", &settings, &includes), 0);
    check_settings(&settings, "a.B.c.bare|a.B.c.empty=|include.path=more|in.side=1|x.y.z=1 2|x.y.z=1\t2|");
    check_list(&includes, "/r/more|");
}

TEST(a_file_that_git_rejects_still_gives_its_settings)
{
    struct world world = fake_world(LIST("/config = ?\n[a b]\nc d\n[e \"f\n[core]\ng = \"\\q\nh = i"));
    auto_git_settings settings = { 0 };

    assert_int_equal(git_config_read(&world, "/config", &settings, NULL), 0);
    check_settings(&settings, "core.g=q|core.h=i|");
}

TEST(a_long_section_with_many_keys_cannot_fill_the_memory)
{
    auto_git_settings settings = { 0 };
    auto_strv values = { 0 };
    auto_buf fact = { 0 };
    struct world world;

    buf_printf(&fact, "/config = [includeIf \"%1000000d\"]\n", 0);
    for (int i = 0; i < 500000; i++)
        buf_add_text(&fact, "a=b\n");
    buf_add_text(&fact, "[core] hooksPath = a");
    world = fake_world(LIST(buf_text(&fact)));
    assert_int_equal(git_config_read(&world, "/config", &settings, NULL), -E2BIG);
    assert_int_equal(git_config_values(&world, "/config", "core.hookspath", &values, NULL), 0);
    check_list(&values, "a|");
}

TEST(numbered_variables_come_before_parameters)
{
    struct world world =
        fake_world(LIST("GIT_CONFIG_COUNT=3", "GIT_CONFIG_KEY_0=Core.HooksPath", "GIT_CONFIG_VALUE_0=A",
                        "GIT_CONFIG_KEY_1=include.path", "GIT_CONFIG_VALUE_1=~/more", "GIT_CONFIG_KEY_2=include.path",
                        "GIT_CONFIG_VALUE_2=relative", "GIT_CONFIG_KEY_3=not.counted", "GIT_CONFIG_VALUE_3=1",
                        "GIT_CONFIG_PARAMETERS='a.b'='c'", "/home/u/more = [in] side", "/relative = [not] read"));
    auto_git_settings settings = { 0 };
    auto_strv includes = { 0 };

    assert_int_equal(git_config_from_environment(&world, &settings, &includes), 0);
    check_settings(&settings, "core.hookspath=A|include.path=~/more|in.side|include.path=relative|a.b=c|");
    check_list(&includes, HOME "/more|");
}

TEST(the_environment_is_read_as_git_writes_it)
{
    static const struct {
        const char *variable, *settings;
    } rows[] = {
        { "OTHER=1", "" },
        { "GIT_CONFIG_COUNT=99999999999", "" },
        { "GIT_CONFIG_COUNT=x", "" },
        { "GIT_CONFIG_PARAMETERS='A.B=c.D'='e=f' 'g.h'=  'i.j'=''", "a.B=c.d=e=f|g.h|i.j=|" },
        { "GIT_CONFIG_PARAMETERS=' A.B =c=d' 'e.f' 'g.h='", "a.b=c=d|e.f|g.h=|" },
        { "GIT_CONFIG_PARAMETERS='a.b'=''\\!'it'\\''s'", "a.b=!it's|" },
        { "GIT_CONFIG_PARAMETERS='a.b=c' 'nodot=d' 'open", "a.b=c|" },
    };

    for_rows(row, rows) {
        struct world world = fake_world(LIST(row->variable));
        auto_git_settings settings = { 0 };

        assert_int_equal(git_config_from_environment(&world, &settings, NULL), 0);
        check_settings(&settings, row->settings);
    }
}

TEST(paths_may_start_in_any_home)
{
    static const struct {
        const char *value, *path;
    } rows[] = {
        { "a", "/r/a" },
        { "/a", "/a" },
        { "~", HOME },
        { "~/a", HOME "/a" },
        { "~//a", HOME "/a" },
        { "~v", "/home/v" },
        { "~v/a", "/home/v/a" },
        { "~none/a", "/r/~none/a" },
        { ":(optional)~v/a", "/home/v/a" },
        { "a/~", "/r/a/~" },
    };
    struct world world = fake_world(LIST("v lives in /home/v"));

    for_rows(row, rows) {
        auto_free char *path = git_config_path(&world, "/r", row->value);

        assert_string_equal(path, row->path);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_syntax_is_that_of_git),
        cmocka_unit_test(includes_are_followed_whatever_their_conditions),
        cmocka_unit_test(a_file_that_includes_itself_comes_to_an_end),
        cmocka_unit_test(all_settings_are_read_in_the_order_of_git),
        cmocka_unit_test(a_file_that_git_rejects_still_gives_its_settings),
        cmocka_unit_test(a_long_section_with_many_keys_cannot_fill_the_memory),
        cmocka_unit_test(numbered_variables_come_before_parameters),
        cmocka_unit_test(the_environment_is_read_as_git_writes_it),
        cmocka_unit_test(paths_may_start_in_any_home),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
