/* Settings files: their layers, and the file, line and cause of each error. */
#include "tests/unit/unit.h"

#include "base/text.h"
#include "policy/paths/rules.h"
#include "policy/settings/file.h"
#include "policy/settings/numbers.h"
#include "tests/unit/fake_world.h"

#define auto_settings CLEANUP(settings_free) struct settings

static int apply(struct settings *settings, const char *project, const char *text, struct error *error)
{
    struct settings_file file = { "s.json", text, strlen(text), project };
    struct world world = fake_world(NULL);

    return settings_apply(settings, &world, &file, error);
}

static void apply_sound(struct settings *settings, const char *project, const char *text)
{
    struct error error = { "" };

    check(apply(settings, project, text, &error) == 0, "%s", error.text);
}

TEST(an_error_gives_file_line_and_cause)
{
    static const struct {
        const char *text, *place, *cause;
    } rows[] = {
        { "[]", "s.json:1: ", "one JSON object" },
        { "{\n// note\n}", "s.json:2: ", "no comments" },
        { "{\n\"git\": true,\n}", "s.json:3: ", "no comma" },
        { "{\n'git': true}", "s.json:2: ", "double quotes" },
        { "{\n\u201cgit\u201d: true}", "s.json:2: ", "double quotes" },
        { "{\n\"shell\": \"\xff\"}", "s.json:2: ", "not UTF-8" },
        { "{\"git\": true,\n\"git\": false}", "s.json:2: ", "duplicate" },
        { "{\n\"git\": \"yes\"}", "s.json:2: ", "true or false" },
        { "{\"shell\": \"a\\\"b\",\n\n\"timeout\": \"5\"}", "s.json:3: ", "a number" },
        { "{\n\"project\": {}}", "s.json:2: ", "the nearest is \"projects\"" },
        { "{\n\"projects\": [\"/a\"]}", "s.json:2: ", "takes an object" },
        { "{\"projects\": {\n\"a\": {}}}", "s.json:2: ", "starts with / or ~/" },
        { "{\"projects\": {\n\"/a\": true}}", "s.json:2: ", "are an object" },
        { "{\"projects\": {\"/a\": {\"allow\": [\"x\"]},\n\"/b\": {\n\"git\": 1}}}", "s.json:3: ", "true or false" },
        { "{\"projects\": {\"/a\": {\n\"projects\": {}}}}", "s.json:2: ", "cannot be set for one project" },
        { "{\"projects\": {\"/a\": {\"history\": {\n\"maxDays\": 1}}}}", "s.json:2: ", "for one project" },
        { "{\"projects\": {\"/a\": {\"allow\": [\"x\",\n\"y\"]}},\n\"git\": 1}", "s.json:3: ", "true or false" },
        { "{\"timeout\": -1}", "s.json:1: ", "from 0 to" },
        { "{\"version\": 2}", "s.json:1: ", "\"version\" takes 1" },
        { "{\"filesystem\": []}", "s.json:1: ", "an object" },
        { "{\"filesystem\": {\n\"readOnly\": \"a\"}}", "s.json:2: ", "a list of strings" },
        { "{\"filesystem\": {\"readOnly\": [\"a\",\n\"\"]}}", "s.json:2: ", "empty" },
        { "{\"filesystem\": {\n\"readonly\": []}}", "s.json:2: ", "nearest is \"filesystem.readOnly\"" },
        { "{\"readWrite\": []}", "s.json:1: ", "nearest is \"filesystem.readWrite\"" },
        { "```json\n{}\n```", "s.json:1: ", "fence" },
        { "{\"timeout\": Infinity}", "s.json:1: ", "finite" },
        { "{\"shell\": \"\\u0000\"}", "s.json:1: ", "cannot hold" },
        { "{\"$schema\": 1}", "s.json:1: ", "a string" },
        { "{\"network\": {\"default\": \"ask\"}}", "s.json:1: ", "allow|deny" },
        { "{\"network\": {\"deny\": \"a\"}}", "s.json:1: ", "a list of strings" },
        { "{\"filesytem\": {}}", "s.json:1: ", "nearest is \"filesystem\"" },
    };

    for_rows(row, rows) {
        auto_settings settings;
        struct error error = { "" };

        settings_init(&settings);
        check(apply(&settings, NULL, row->text, &error) == -EINVAL, "%s", row->text);
        check(after_prefix(error.text, row->place) && strstr(error.text, row->cause), "%s gave: %s", row->text,
              error.text);
    }
}

TEST(utf16_is_named_as_the_cause)
{
    struct settings_file file = { "s.json", "{\0}\0", 4 };
    auto_json *root = NULL;
    struct error error;

    assert_int_equal(settings_parse(&file, &root, &error), -EINVAL);
    assert_non_null(strstr(error.text, "UTF-16"));
}

TEST(every_cut_of_a_sound_file_is_an_error)
{
    static const char whole[] = "{\"filesystem\": {\"readOnly\": [\"a\\\"b\"]}, \"git\": true}";

    for (size_t length = 1; length < strlen(whole); length++) {
        auto_free char *cut = strndup(whole, length);
        auto_settings settings;
        struct error error;

        settings_init(&settings);
        check(apply(&settings, NULL, cut, &error) == -EINVAL, "%s", cut);
        assert_int_equal(settings.read_only.count, 0);
    }
}

TEST(a_later_file_extends_lists_and_replaces_values)
{
    auto_settings settings;

    settings_init(&settings);
    apply_sound(&settings, NULL,
                "\xEF\xBB\xBF{\"$schema\": \"x\", \"version\": 1, \"shell\": \"sh\", \"timeout\": 1.5}");
    apply_sound(&settings, NULL, " \n");
    apply_sound(&settings, NULL, "{\"filesystem\": {\"readWrite\": [\"a\"]}}");
    apply_sound(&settings, NULL, "{\"shell\": \"zsh\",\n\"filesystem\": {\"readWrite\": [\n\"b\"]}}");
    assert_string_equal(settings.shell, "zsh");
    assert_int_equal((int)(settings.timeout * 10), 15);
    assert_int_equal(settings.read_write.count, 2);
    assert_string_equal(settings.read_write.items[1].text, "b");
    assert_string_equal(settings.read_write.items[1].source, "s.json:3");
}

TEST(a_project_cannot_loosen)
{
    auto_settings settings;

    settings_init(&settings);
    apply_sound(&settings, PROJECT,
                "{\"filesystem\": {\"readWrite\": [\"/\", \"~\"]},\n\"git\": true, \"shell\": \"./sh\"}");
    assert_int_equal(settings.read_write.count, 0);
    assert_false(settings.git);
    assert_null(settings.shell);
    assert_non_null(strstr(fake_warnings(), "s.json:1: ignoring \"filesystem.readWrite\""));
    assert_non_null(strstr(fake_warnings(), "s.json:2: ignoring \"git\""));
}

TEST(a_project_can_tighten)
{
    auto_settings settings;

    settings_init(&settings);
    apply_sound(&settings, NULL, "{\"git\": true}");
    assert_true(settings.git);
    apply_sound(&settings, PROJECT, "{\"git\": false, \"filesystem\": {\"readOnly\": [\"a\"]}}");
    assert_false(settings.git);
    assert_int_equal(settings.read_only.count, 1);
    assert_string_equal(settings.read_only.items[0].project, PROJECT);
    assert_string_equal(fake_warnings(), "");
}

/* Made-up keys, so that each type is covered whether or not the table has such a key. */
TEST(a_project_cannot_loosen_a_key_of_any_type)
{
    static const struct {
        struct key key;
        double now, wanted;
    } rows[] = {
        { { "a", KEY_NUMBER, offsetof(struct settings, timeout), TIGHTENS_BY_LESS }, 200, 200.5 },
        { { "a", KEY_NUMBER, offsetof(struct settings, timeout), TIGHTENS_BY_MORE }, 200, 0 },
        { { "a", KEY_SECONDS, offsetof(struct settings, timeout), TIGHTENS_BY_LESS }, 60, 0 },
        { { "a", KEY_SECONDS, offsetof(struct settings, timeout), TIGHTENS_BY_MORE }, 0, 60 },
        { { "a", KEY_TEXT, offsetof(struct settings, shell), TIGHTENS_BY_MORE } },
        { { "a", KEY_LIST, offsetof(struct settings, allow), TIGHTENS_BY_LESS } },
    };

    for_rows(row, rows) {
        struct value value = { .text = "a", .number = row->wanted, .source = "file", .layer = LAYER_PROJECT };
        struct settings settings = { .timeout = row->now };
        struct error error;

        check(settings_set(&settings, &row->key, &value, &error) == -EPERM, "row %td", row - rows);
        assert_true(settings.timeout == row->now && !settings.shell && !settings.allow.count);
    }
}

TEST(a_size_is_read_as_people_write_it)
{
    static const struct {
        const char *json;
        uint64_t bytes;
        const char *written;
    } rows[] = {
        { "\"200M\"", 200 << 20, "200M" },
        { "\"2g\"", 2ULL << 30, "2G" },
        { "\"1.5GiB\"", 3 << 29, "1.5G" },
        { "\"512 MB\"", 512 << 20, "512M" },
        { "\".5T\"", 1ULL << 39, "512G" },
        { "\"1025k\"", 1025 << 10, "1025K" },
        { "\"2000001B\"", 2000001, "2000001" },
        { "1048576", 1 << 20, "1M" },
        { "\"1.1G\"", 1181116006, "1181116006" },
        { "\"0\"", 0, "0" },
        { "0", 0, "0" },
    };

    for_rows(row, rows) {
        auto_free char *text = format_text("{\"maxMemory\": %s}", row->json);
        auto_settings settings;

        settings_init(&settings);
        apply_sound(&settings, NULL, "{\"maxMemory\": \"7M\"}");
        apply_sound(&settings, NULL, text);
        check((uint64_t)settings.max_memory == row->bytes, "%s", row->json);
        assert_string_equal(size_text(row->bytes).text, row->written);
    }
}

TEST(a_limit_that_makes_no_sense_is_refused)
{
    const struct {
        const char *key, *const *values;
    } rows[] = {
        { "maxMemory", LIST("\"\"", "\"G\"", "\"lots\"", "\"-1G\"", "\"1.G\"", "\"1,5G\"", "\"1e9\"", "\"0x200000\"",
                            "\"inf\"", "\"2GG\"", "\"1025T\"", "\"0.1\"", "\"200\"", "200", "-1", "true", "null") },
        { "maxProcesses", LIST("-1", "0.5", "2.5", "4194305", "1e99", "\"5\"") },
    };

    for_rows(row, rows)
        for (const char *const *value = row->values; *value; value++) {
            auto_free char *text = format_text("{\"%s\": %s}", row->key, *value);
            struct error error = { "" };
            auto_settings settings;

            settings_init(&settings);
            check(apply(&settings, NULL, text, &error) == -EINVAL && strstr(error.text, row->key), "%s", text);
        }
}

TEST(a_project_only_lowers_a_limit)
{
    auto_settings settings;

    settings_init(&settings);
    apply_sound(&settings, PROJECT, "{\"maxMemory\": \"1G\", \"maxProcesses\": 50}");
    apply_sound(&settings, PROJECT, "{\"maxMemory\": \"2G\", \"maxProcesses\": 51}");
    apply_sound(&settings, PROJECT, "{\"maxMemory\": 0, \"maxProcesses\": 0}");
    assert_true(settings.max_memory == 1 << 30 && settings.max_processes == 50);
    apply_sound(&settings, PROJECT, "{\"maxMemory\": \"512M\", \"maxProcesses\": 49}");
    assert_true(settings.max_memory == 1 << 29 && settings.max_processes == 49);
}

TEST(the_network_default_only_closes)
{
    auto_settings settings;

    settings_init(&settings);
    apply_sound(&settings, NULL, "{\"net\": \"loopback\", \"network\": {\"default\": \"allow\"}}");
    assert_int_equal(settings.net, NETWORK_LOOPBACK);
    apply_sound(&settings, NULL, "{\"network\": {\"default\": \"deny\"}}");
    assert_int_equal(settings.net, NETWORK_NONE);
}

#define OTHER HOME "/other"

/* For a run in PROJECT and OTHER. `file` lacks its name, its length and those. */
static void apply_in_two(struct settings *settings, const char *const *facts, struct settings_file file)
{
    struct strv projects = { (char *[]){ PROJECT, OTHER, NULL }, 2 };
    struct world world = fake_world(facts);
    struct error error = { "" };

    file.name = "s.json";
    file.length = strlen(file.text);
    file.projects = &projects;
    check(settings_apply(settings, &world, &file, &error) == 0, "%s", error.text);
}

TEST(a_section_applies_after_the_keys_of_its_file)
{
    auto_settings settings;

    settings_init(&settings);
    apply_in_two(&settings, NULL,
                 (struct settings_file){ .text = "{\"projects\": {\"/far\": {\"allow\": [\"no\"], \"stacks\": true},\n"
                                                 "\"~/p/\": {\"net\": \"none\",\n\"allow\": [\"b\"]}},\n"
                                                 "\"net\": \"loopback\", \"allow\": [\"a\"]}" });
    assert_int_equal(settings.net, NETWORK_NONE);
    assert_false(settings.stacks);
    assert_int_equal(settings.allow.count, 2);
    assert_string_equal(settings.allow.items[0].source, "s.json:4");
    assert_null(settings.allow.items[0].project);
    assert_string_equal(settings.allow.items[1].source, "s.json:3");
    assert_string_equal(settings.allow.items[1].project, PROJECT);
    assert_string_equal(fake_warnings(), "");
}

TEST(git_is_decided_for_each_project)
{
    static const char opens[] = "{\"projects\": {\"~/p\": {\"git\": true}}}";
    static const char closes[] = "{\"projects\": {\"~/p\": {\"git\": false}}, \"git\": true}";
    static const struct {
        const char *first;
        struct settings_file second;
        bool here, other;
    } rows[] = {
        { opens, { .text = "{}" }, true, false },
        { closes, { .text = "{}" }, false, true },
        { opens, { .text = "{\"git\": false}", .project = PROJECT }, false, false },
        { opens, { .text = "{\"git\": true}", .project = OTHER }, true, false },
        { closes, { .text = "{\"git\": true}", .project = PROJECT }, false, true },
        { closes, { .text = "{\"git\": true}" }, true, true },
        { "{}", { .text = opens, .project = PROJECT }, false, false },
        { "{}", { .text = opens, .only_tightens = true }, false, false },
        { "{\"git\": true}", { .text = closes, .only_tightens = true }, false, true },
    };

    for (size_t i = 0; i < COUNT(rows); i++) {
        auto_settings settings;

        settings_init(&settings);
        apply_in_two(&settings, NULL, (struct settings_file){ .text = rows[i].first });
        apply_in_two(&settings, NULL, rows[i].second);
        check(settings_open_git(&settings, PROJECT) == rows[i].here, "row %zu", i);
        check(settings_open_git(&settings, OTHER) == rows[i].other, "row %zu", i);
    }
}

TEST(a_link_that_a_run_could_make_passes_on_only_restrictions)
{
    static const char *const facts[] = { PROJECT "/",          HOME "/code -> p",      "/up -> /home",
                                         "/tmp/l -> " PROJECT, OTHER "/l -> " PROJECT, NULL };
    static const struct {
        const char *name;
        bool is_firm;
    } rows[] = { { "~/code", true }, { "/up/u/p", true }, { "/tmp/l", false }, { "~/other/l", false } };

    for (size_t i = 0; i < COUNT(rows); i++) {
        auto_free char *text = format_text("{\"projects\": {\"%s\": {\"git\": true, \"stacks\": true}}}", rows[i].name);
        auto_settings settings;

        settings_init(&settings);
        apply_in_two(&settings, facts, (struct settings_file){ .text = text });
        check(settings.stacks && settings_open_git(&settings, PROJECT) == rows[i].is_firm, "%s", rows[i].name);
        check(!strstr(fake_warnings(), "write \"" PROJECT "\"") == rows[i].is_firm, "%s", rows[i].name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_gives_file_line_and_cause),
        cmocka_unit_test(utf16_is_named_as_the_cause),
        cmocka_unit_test(every_cut_of_a_sound_file_is_an_error),
        cmocka_unit_test(a_later_file_extends_lists_and_replaces_values),
        cmocka_unit_test(a_project_cannot_loosen),
        cmocka_unit_test(a_project_can_tighten),
        cmocka_unit_test(a_project_cannot_loosen_a_key_of_any_type),
        cmocka_unit_test(a_size_is_read_as_people_write_it),
        cmocka_unit_test(a_limit_that_makes_no_sense_is_refused),
        cmocka_unit_test(a_project_only_lowers_a_limit),
        cmocka_unit_test(the_network_default_only_closes),
        cmocka_unit_test(a_section_applies_after_the_keys_of_its_file),
        cmocka_unit_test(git_is_decided_for_each_project),
        cmocka_unit_test(a_link_that_a_run_could_make_passes_on_only_restrictions),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
