/* The files of other sandboxes as a --policy. */
#include "tests/unit/unit.h"

#include "base/text.h"
#include "policy/risk/asking_entry.h"
#include "policy/settings/build.h"
#include "policy/settings/foreign/foreign.h"
#include "policy/shell/line.h"
#include "tests/unit/fake_world.h"

#define P PROJECT "/"
#define ANY "/srv/policy.json"

/* In `json`, ' stands for ". Returns the error, or "". */
static const char *load(struct sandbox *sandbox, const char *name, const char *json, const char *const *facts)
{
    static struct error error;
    auto_free char *text = strdup(json);
    struct world world = fake_world(facts);

    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    *error.text = '\0';
    settings_init(&sandbox->settings);
    assert_true(policy_init(&sandbox->policy) == 0 && strv_add(&sandbox->policy.projects, PROJECT) == 0);
    if (settings_apply_any_format(&sandbox->settings, &world, &(struct settings_file){ name, text, strlen(text) },
                                  &error) == 0)
        policy_build(&sandbox->policy, &world, &sandbox->settings, &(struct strv){ 0 }, &error);
    return error.text;
}

static void check_access(const struct policy *policy, const char *json, const char *paths, int wanted)
{
    auto_free char *copy = strdup(text_or(paths, ""));

    for (char *rest = copy, *name; (name = strsep(&rest, " ")) && *name;) {
        auto_free char *path = format_text("%s%s", *name == '~' ? HOME : *name == '/' ? "" : P, name + (*name == '~'));
        int access = policy_allows(policy, path, NEED_READ) + policy_allows(policy, path, NEED_CONTENT);

        check(access == wanted, "%s is %d under %s", path, access, json);
    }
}

TEST(paths_mean_what_they_do_in_their_own_program)
{
    static const struct {
        const char *name, *json, *writable, *read_only, *hidden;
    } rows[] = {
        { ANY,
          "{'filesystem': {'allowWrite': ['.', '~/d'], 'denyWrite': ['src', '!a', 'r/$id'], 'denyRead': ['~/.ssh']}}",
          "a ~/d/a /tmp/a", "src/a !a r/$id .git/config .bashrc ~/.cache/a ~/.local/bin/a", "~/.ssh/id" },
        { ANY, "{'network': {'allowedDomains': []}}", "/tmp/a", "a ~/.npm/a" },
        { ANY, "{'filesystem': {'allowWrite': ['out/', '~/.cache']}}", "out/a ~/.cache/a", "a" },
        { ANY, "{'filesystem': {'allowWrite': ['~']}}", "a ~/a", "~/.bashrc" },
        { ANY, "{'filesystem': {'allowRead': ['.'], 'denyRead': ['/home', '~/**/.env', 'keys'], 'allowWrite': ['.']}}",
          "a", "/usr/a", "~/a a/.env keys/a" },
        { ANY, "{'filesystem': {'denyRead': ['k?y', 'n[0-9]/a', '**.pem', 'x/a**z', '{b,c}.db', 'd/{e/f,g}']}}", NULL,
          "n1/b a.db2", "key n1/a a.pem a/b.pem x/az x/a/b/z b.db d/e/f d/g" },
        { ANY, "{'filesystem': {'allowWrite': ['~/a?', '~/b**']}}", "~/a?/a ~/bc/a", "~/ab/a" },
        { ANY, "{'filesystem': {'allowRead': ['~/a']}, 'credentials': {'files': [{'path': '~/a', 'mode': 'mask'}]}}",
          .hidden = "~/a" },
        { ANY, "{'filesystem': {'denyRead': ['~/a'], 'allowRead': ['~/a/b']}}", NULL, "~/a/b", "~/a/c" },
        { "/srv/fence.json", "{'filesystem': {'denyRead': ['~/a'], 'allowRead': ['~/a/b']}}", .hidden = "~/a/b" },
        { ANY, "{ // a\n'filesystem': {/* '*/ 'denyRead': ['~/a//b/*/c', '~/d',], 'allowRead': ['~/d'],},}",
          .hidden = "~/a/b/x/c ~/d" },
        { ANY, "{'filesystem': {'defaultDenyRead': true, 'allowRead': ['~/r'], 'allowWrite': ['.']}}", "a /tmp/a",
          "~/r/a /usr/bin/a /lib64/a", "~/a /srv/a" },
        { ANY, "{'filesystem': {'strictDenyRead': true, 'allowExecute': ['/usr/bin']}}", NULL, "/usr/bin/a",
          "/etc/a a" },
        { ANY, "{'extends': 'code'}", "a ~/.cache/a", "a/.env a/b.pem", "~/.aws/a ~/.ssh/id_a ~/.kube/a ~/.netrc" },
        { ANY, "{'type': 'workspace_readwrite', 'additionalReadwritePaths': ['~/d']}", "a ~/d/a /tmp/a",
          "~/.cache/a .cursorignore" },
        { ANY, "{'additionalReadwritePaths': ['~/d'], 'type': 'workspace_readonly'}", "/tmp/a", "a ~/d/a" },
        { ANY, "{'disableTmpWrite': true}", "a", "/tmp/a /var/tmp/a" },
        { ANY, "{'additionalReadonlyPaths': ['~', 'src'], 'additionalReadwritePaths': ['~/d']}", "a ~/d/a", "src/a" },
        { ANY, "{'readBoundary': 'workspace', 'additionalReadPaths': ['~/r']}", "a", "~/r/a /usr/a", "~/a" },
        { ANY, "{'type': 'insecure_none'}", "a", "~/a" },
        { ANY,
          "{'model': 'a', 'hooks': {}, 'sandbox': {'filesystem': {'allowWrite': ['//d', '/e'], 'denyWrite': "
          "['./src']}}}",
          "a /d/a /e/a", "src/a ~/.cache/a ~/.ssh/id.pub", "~/.ssh/id ~/.aws/a" },
        { HOME "/.claude/settings.json",
          "{'sandbox': {'filesystem': {'denyRead': ['a']}}, 'permissions': {'deny': ['Read(/b)', 'Read(./c)']}}", "a b",
          NULL, "~/.claude/a ~/.claude/b c" },
        { "/srv/q/.claude/settings.local.json",
          "{'sandbox': {'filesystem': {'denyRead': ['a']}, 'credentials': {'preset': 'none'}}}", "a", NULL,
          "/srv/q/a ~/.aws/a" },
        { ANY, "{'permissions': {'deny': ['MultiEdit(./a)', 'NotebookEdit(./b)']}}", "c", "a b" },
        { ANY, "{'sandbox': {'credentials': {'preset': 'none'}}}", .read_only = "~/.aws/a" },
        { ANY, "{'sandbox': {'filesystem': {'allowRead': ['~/.aws']}}}", NULL, "~/.aws/a", "~/.ssh/id" },
        { ANY,
          "{'permissions': {'deny': ['Read(*.env)', 'Read(./.env.*)', 'Read(keys/**)', 'Read(!sample.env)', "
          "'Read(!.env.example)', 'Read(!keys)', 'Read(//srv/a)', 'Edit(/src/**/*.ts)', 'Edit(doc/api/**)', "
          "'Agent(a)']}}",
          "a/sample.env .env.example a/.env.local a/src/a.ts a/doc/api/a", "src/a/b.ts doc/api/a",
          "a/b.env .env.local a/keys/a /srv/a" },
        { ANY,
          "{'sandbox': {'filesystem': {'allow': [{'path': '~/d'}], 'ask': ['c'],"
          "'deny': [{'path': ['a', 'b'], 'access': 'write'}, {'path': 'e'}]}}}",
          "~/d/a", "a b", "c e" },
    };

    for_rows(row, rows) {
        auto_sandbox sandbox;
        const char *failure = load(&sandbox, row->name, row->json, NULL);

        check(!*failure, "%s: %s", row->json, failure);
        check_access(&sandbox.policy, row->json, row->writable, 2);
        check_access(&sandbox.policy, row->json, row->read_only, 1);
        check_access(&sandbox.policy, row->json, row->hidden, 0);
    }
}

TEST(the_file_sets_what_holds_for_unlisted_hosts)
{
    static const struct {
        const char *json;
        enum network network;
    } rows[] = {
        { "{'filesystem': {'denyRead': []}}", NETWORK_NONE },
        { "{'network': {'allowedDomains': ['a.test', 'localhost:80']}}", NETWORK_NONE },
        { "{'network': {'allowedDomains': ['a.test'], 'allowLocalBinding': true}}", NETWORK_LOOPBACK },
        { "{'network': {'allowedDomains': ['localhost']}}", NETWORK_LOOPBACK },
        { "{'network': {'allowLocalBinding': true, 'deniedDomains': ['127.0.0.1:22']}}", NETWORK_LOOPBACK },
        { "{'network': {'allowLocalOutbound': false, 'allowLocalBinding': true}}", NETWORK_NONE },
        { "{'network': {'allowLocalOutbound': true, 'allowLocalOutboundPorts': [80]}}", NETWORK_NONE },
        { "{'network': {'allowedDomains': ['*']}}", NETWORK_ALL },
        { "{'network': {'allowedDomains': ['*'], 'deniedDomains': ['a.test']}}", NETWORK_ALL },
        { "{'networkPolicy': {}}", NETWORK_NONE },
        { "{'networkPolicy': {'default': 'allow'}}", NETWORK_ALL },
        { "{'networkPolicy': {'default': 'allow', 'deny': ['0.0.0.0/0']}}", NETWORK_ALL },
        { "{'sandbox': {}}", NETWORK_NONE },
        { "{'sandbox': {'network': {'allowedDomains': ['*']}}, 'permissions': {'deny': ['WebFetch(domain:a.test)']}}",
          NETWORK_ALL },
    };

    for_rows(row, rows) {
        auto_sandbox sandbox;

        assert_string_equal(load(&sandbox, ANY, row->json, NULL), "");
        check(sandbox.policy.network == row->network, "%s", row->json);
    }
}

TEST(each_key_that_is_not_enforced_is_named)
{
    static const struct {
        const char *json, *warning;
    } rows[] = {
        { "{'network': {'allowedDomains': ['a.test'], 'deniedDomains': ['b.test']}, 'filesystem': {'allowWrite': "
          "['/tmp']}}" },
        { "{'sandbox': {'network': {'allowLocalPorts': [80]}}}",
          "\"sandbox.network.allowLocalPorts\" is not enforced" },
        { "{'filesystem': {'denyRead': [],\n'denyExecute': ['a']}}", ":2: \"filesystem.denyExecute\" is not enforced" },
        { "{'filesystem': {'denyRead': ['a',\n'b?']}}",
          ":2: \"filesystem.denyRead\" has \"b?\", which stile takes for b*" },
        { "{'filesystem': {'denyRead': ['~/keys ']}}", "a space at one end" },
        { "{'ignoreViolations': {'*': ['/a']}}", "\"ignoreViolations\" is not enforced" },
        { "{'network': {'allowAllUnixSockets': false}}", "\"network.allowAllUnixSockets\" is not enforced" },
        { "{'filesystem': {'allowWrite': ['.']}}", "the temporary folders stay writable" },
        { "{'filesystem': {'allowWrite': ['a'], 'denyWrite': ['a']}}", "has no effect" },
        { "{'devices': {'mode': 'minimal'}}", "\"devices.mode\" is not enforced" },
        { "{'type': 'insecure_none'}", "\"type\" is not enforced" },
        { "{'sandbox': {'enabled': false}}", "\"sandbox.enabled\" is not enforced" },
        { "{'sandbox': {'excludedCommands': ['docker']}}", "\"sandbox.excludedCommands\" is not enforced" },
        { "{'sandbox': {'later': true}}", "\"sandbox.later\" is not enforced" },
        { "{'permissions': {'deny': ['Bash(* --force)']}}", "is not enforced for \"* --force\"" },
        { "{'permissions': {'deny': ['Bash(curl * | sh)']}}", "takes for every \"curl\"" },
        { "{'permissions': {'ask': ['Edit(src/**)']}}", "is not enforced for \"Edit(src/**)\"" },
        { "{'permissions': {'ask': ['Bash']}}", "is not enforced for \"Bash\"" },
        { "{'permissions': {'ask': ['Bash(git push *)', 'WebSearch'], 'deny': ['mcp__a']}}" },
        { "{'permissions': {'deny': ['Edit']}}", "is not enforced for \"Edit\"" },
        { "{'$schema': 'a', 'filesystem': {'allowWrite': ['.', '/tmp'], 'denyRead': null}, 'allowAppleEvents': "
          "false}" },
        { "{'env': {}, 'permissions': {'defaultMode': 'plan', 'allow': ['Bash(ls)']}, 'sandbox': {'enabled': true}}" },
        { "{'type': 'workspace_readwrite', 'networkPolicy': {'default': 'deny', 'allow': []}}" },
    };

    for_rows(row, rows) {
        auto_sandbox sandbox;

        assert_string_equal(load(&sandbox, ANY, row->json, NULL), "");
        check(row->warning ? !!strstr(fake_warnings(), row->warning) : !*fake_warnings(), "%s gave: %s", row->json,
              fake_warnings());
    }
}

TEST(a_mistake_stops_the_run)
{
    static const struct {
        const char *json, *failure;
    } rows[] = {
        { "{'filesystem': {'readOnyl': ['a']}}", "unknown key" },
        { "{'filesystem': {'readOnly': ['a'], 'denyWrite': ['b']}}", "unknown key \"filesystem.denyWrite\"" },
        { "{'filesystem': {'denyWrite': ['b']}, 'hideSecret': true}", "unknown key" },
        { "{'sandbox': {}, 'net': 'none'}", "unknown key \"sandbox\"" },
        { "{'sandbox': true}", "unknown key" },
        { "{'net': 'none' // a\n}", "no comments" },
        { "{'filesystem': {\n'denyRead': 'a'}}", ":2: \"filesystem.denyRead\" takes a list" },
        { "{'filesystem': {'denyRead': [''], 'allowWrite': []}}", "no empty path" },
        { "{'filesystem': {'denyRead': ['a'], 'denyRead': []}}", "duplicate" },
        { "{'filesystem': {'denyRead': ['$UNSET/a']}}", "$UNSET is not set" },
        { "{'type': 'readonly'}", "takes workspace_readwrite|" },
        { "{'disableTmpWrite': 'true'}", "takes true or false" },
        { "{'sandbox': {'filesystem': []}}", "takes an object" },
        { "{'extends': 'code-strict'}", "fence config show" },
        { "{'extends': './absent.json'}", "cannot read /srv/./absent.json" },
        { "{'extends': '/srv/loop.json'}", "no circle" },
    };

    for_rows(row, rows) {
        auto_sandbox sandbox;
        const char *failure =
            load(&sandbox, ANY, row->json, LIST("/srv/loop.json = {\"extends\": \"/srv/loop.json\"}"));

        check(strstr(failure, row->failure), "%s gave: %s", row->json, failure);
    }
}

static bool denies(const struct settings *settings, const char *command)
{
    auto_strv words = { 0 };
    const char *why;

    assert_int_equal(line_words(command, &words, &why), 0);
    return command_is_denied(settings, words.items);
}

TEST(a_denied_command_is_known_by_its_pattern_or_else_by_its_first_words)
{
    static const struct {
        const char *pattern, *denied, *other;
    } rows[] = {
        { "git push:*", "git push", "git pushy" },
        { "git push *", "git push a", "git pull" },
        { "git push*", "git pushy", "git pull" },
        { "git * main", "/usr/bin/git push a main", "git status" },
        { "git * main *", "git push main", "git push mainly" },
        { "git * main:*", "timeout 5 git push main -q", "git log" },
        { "cat *.env", "cat a/.env", "cat a.c" },
        { "mkfs*", "mkfs.ext4 a", "make" },
        { "ls [a]? *z", "ls '[a]?' z", "ls ab z" },
        { "curl * | sh", "curl a", "sh a" },
        { "dd if=", "dd of=a if=b", "ddrescue" },
        { "rm -rf /", "rm -rf /", "rm -rf /a" },
        { "make a && make b", "make a", "make c" },
    };

    for_rows(row, rows) {
        auto_free char *json = format_text("{'permissions': {'deny': ['Bash(%s)']}}", row->pattern);
        auto_sandbox sandbox;

        assert_string_equal(load(&sandbox, ANY, json, NULL), "");
        check(denies(&sandbox.settings, row->denied), "%s misses %s", row->pattern, row->denied);
        check(!denies(&sandbox.settings, row->other), "%s hits %s", row->pattern, row->other);
        assert_int_equal(sandbox.settings.risky, RISKY_SKIP);
    }
}

TEST(a_fence_file_builds_on_others_which_no_run_may_write)
{
    const char *const *facts =
        LIST(P "team.json = {\"extends\": \"@base\", \"command\": {\"useDefaults\": true, \"deny\": [\"git push\"]}}",
             HOME "/.config/fence/fence.json = {\"filesystem\": {\"denyRead\": [\"~/a\"], \"allowWrite\": [\"~\"]}}");
    auto_sandbox sandbox;

    assert_string_equal(load(&sandbox, ANY, "{'command': {'useDefaults': false}, 'extends': '" P "team.json'}", facts),
                        "");
    check_access(&sandbox.policy, "", "a ~/b", 2);
    check_access(&sandbox.policy, "", "team.json ~/.config/fence/fence.json ~/.config/fence/fence.jsonc", 1);
    check_access(&sandbox.policy, "", "~/a", 0);
    assert_true(entries_contain(&sandbox.settings.risk_ask, "git push"));
    assert_false(entries_contain(&sandbox.settings.risk_ask, "reboot"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_mean_what_they_do_in_their_own_program),
        cmocka_unit_test(the_file_sets_what_holds_for_unlisted_hosts),
        cmocka_unit_test(each_key_that_is_not_enforced_is_named),
        cmocka_unit_test(a_mistake_stops_the_run),
        cmocka_unit_test(a_denied_command_is_known_by_its_pattern_or_else_by_its_first_words),
        cmocka_unit_test(a_fence_file_builds_on_others_which_no_run_may_write),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
