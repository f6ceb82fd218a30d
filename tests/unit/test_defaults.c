/* The default policy, and how variables and settings change it. */
#include "tests/unit/unit.h"

#include "tests/unit/fake_world.h"

TEST(the_project_is_writable_less_the_settings_at_its_top)
{
    auto_sandbox box;

    sandbox_init(&box, NULL, "");
    check_allowed(&box.policy, NEED_MAKE_FILE,
                  LIST(PROJECT "/.gitignore", PROJECT "/sub/.vscode/tasks.json", PROJECT "/.claude/worktrees/a/file"));
    check_denied(&box.policy, NEED_MAKE_FOLDER,
                 LIST(PROJECT "/.git", PROJECT "/.trae", PROJECT "/.vscode", PROJECT "/.claude/hooks",
                      PROJECT "/.codex", PROJECT "/.cursor", PROJECT "/.gemini", PROJECT "/.mcp.json",
                      PROJECT "/.stile.json"));
    assert_string_equal(fake_warnings(), "");
}

TEST(stores_are_writable_less_what_runs_later)
{
    auto_sandbox box;

    sandbox_init(&box, NULL, "");
    check_allowed(&box.policy, NEED_MAKE_FILE,
                  LIST(HOME "/.cache/x", HOME "/.local/bin/x", HOME "/go/pkg/x", HOME "/.m2/repository/x",
                       HOME "/.npm/x", HOME "/.cargo/registry/x", HOME "/.pyenv/x", HOME "/.conan2/x"));
    check_denied(&box.policy, NEED_MAKE_FILE,
                 LIST("/etc/x", HOME "/.bashrc", HOME "/go/src/x", HOME "/.m2/settings.xml", HOME "/.nvm/nvm.sh",
                      HOME "/.cargo/config.toml", HOME "/.gradle/init.d/x", HOME "/.local/share/applications/x"));
}

TEST(a_shared_temporary_folder_is_not_itself_changed)
{
    auto_sandbox box;

    sandbox_init(&box, NULL, "");
    check_allowed(&box.policy, NEED_ATTRIBUTES, LIST("/tmp/x", "/var/tmp/x", "/dev/shm/x"));
    check_denied(&box.policy, NEED_ATTRIBUTES, LIST("/tmp", "/var/tmp", "/dev/shm"));
    check_denied(&box.policy, NEED_REMOVE, LIST("/tmp", "/var/tmp", "/dev/shm"));
}

TEST(a_variable_moves_a_store_with_its_protections)
{
    auto_sandbox box;

    sandbox_init(&box, LIST("CARGO_HOME=/opt/cargo", "GOPATH=/one:/two", "GOBIN=relative"), "");
    check_allowed(&box.policy, NEED_MAKE_FILE, LIST("/opt/cargo/registry/x", "/one/pkg/x", "/two/bin/x"));
    check_denied(&box.policy, NEED_MAKE_FILE, LIST("/opt/cargo/config.toml", "/two/src/x", HOME "/relative/x"));
}

TEST(a_place_that_leads_to_the_home_is_ignored_with_a_warning)
{
    for (const char *const *fact = LIST("TMPDIR=" HOME, "TMPDIR=/", "GOBIN=/tmp/../home", HOME "/.npm -> ."); *fact;
         fact++) {
        auto_sandbox box;

        sandbox_init(&box, LIST(*fact), "");
        check_denied(&box.policy, NEED_CONTENT, LIST(HOME "/.bashrc"));
        check(strstr(fake_warnings(), "names the home folder"), "%s", *fact);
    }
}

TEST(no_grant_reaches_the_files_of_stile)
{
    auto_sandbox box;

    sandbox_init(&box, LIST("XDG_STATE_HOME=/tmp/state"),
                 "{\"filesystem\": {\"readWrite\": [\"~\", \"~/.config/stile\", \"/opt/stile\"]}}");
    check_allowed(&box.policy, NEED_CONTENT, LIST(HOME "/.bashrc"));
    check_denied(
        &box.policy, NEED_CONTENT,
        LIST(HOME "/.config/stile/config.json", HOME "/.local/state/stile/x", "/tmp/state/stile/x", "/opt/stile"));
    check_denied(&box.policy, NEED_MOVE_TREE, LIST(HOME "/.config", "/tmp/state"));
}

TEST(a_project_that_ignores_case_protects_every_spelling)
{
    auto_sandbox box;

    sandbox_init(&box, LIST(PROJECT " ignores case"), "");
    check_denied(&box.policy, NEED_CONTENT, LIST(PROJECT "/.GIT/config"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_project_is_writable_less_the_settings_at_its_top),
        cmocka_unit_test(stores_are_writable_less_what_runs_later),
        cmocka_unit_test(a_shared_temporary_folder_is_not_itself_changed),
        cmocka_unit_test(a_variable_moves_a_store_with_its_protections),
        cmocka_unit_test(a_place_that_leads_to_the_home_is_ignored_with_a_warning),
        cmocka_unit_test(no_grant_reaches_the_files_of_stile),
        cmocka_unit_test(a_project_that_ignores_case_protects_every_spelling),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
