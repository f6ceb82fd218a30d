/* The git directory is protected wherever `.git` leads, and --git opens only what belongs to the project. */
#include "tests/unit/unit.h"

#include "tests/unit/fake_world.h"

#define WITH_GIT "{\"git\": true}"
#define GIT PROJECT "/.git"
#define MAIN HOME "/main/.git"
#define MAIN_REPOSITORY MAIN "/HEAD = ", MAIN "/objects/", MAIN "/worktrees/p/commondir = ../..\n"

TEST(a_pointer_and_its_target_are_closed)
{
    for (const char *const *fact = LIST(GIT " = gitdir: /tmp/repo\r\n", GIT " -> /tmp/repo"); *fact; fact++) {
        auto_sandbox box;

        sandbox_init(&box, LIST(*fact, "/tmp/repo/commondir = ../common\n"), "");
        check_denied(&box.policy, NEED_REMOVE, LIST(GIT, "/tmp/repo/index", "/tmp/common/config"));
        check_allowed(&box.policy, NEED_REMOVE, LIST("/tmp/other"));
    }
}

TEST(the_option_opens_all_but_what_git_runs)
{
    auto_sandbox box;

    sandbox_init(&box, LIST(GIT "/HEAD = "), WITH_GIT);
    check_allowed(&box.policy, NEED_MAKE_FILE,
                  LIST(GIT "/index.lock", GIT "/objects/ab/cd", GIT "/refs/heads/config", GIT "/info/exclude"));
    check_denied(&box.policy, NEED_MAKE_FILE,
                 LIST(GIT "/hooks/pre-commit", GIT "/config", GIT "/config.worktree", GIT "/commondir", GIT "/gitdir",
                      GIT "/info/attributes", GIT "/objects/info/alternates"));
    check_denied(&box.policy, NEED_MOVE_TREE, LIST(GIT, GIT "/info", GIT "/objects"));
}

TEST(configured_hooks_and_included_files_stay_closed)
{
    auto_sandbox box;

    sandbox_init(&box,
                 LIST(GIT "/config = [include]\npath = ../team.config\n",
                      PROJECT "/team.config = [core]\nhooksPath = .husky",
                      HOME "/.gitconfig = [core]\nhooksPath = ~/.cache/hooks"),
                 WITH_GIT);
    check_denied(&box.policy, NEED_CONTENT,
                 LIST(PROJECT "/team.config", PROJECT "/.husky/pre-commit", HOME "/.cache/hooks/pre-commit"));
}

TEST(a_submodule_with_a_slash_in_its_name_is_protected)
{
    auto_sandbox box;

    sandbox_init(&box, LIST(GIT "/modules/lib/z/HEAD = ", GIT "/modules/lib/z/config = "), WITH_GIT);
    check_allowed(&box.policy, NEED_MAKE_FILE, LIST(GIT "/modules/lib/z/index"));
    check_denied(&box.policy, NEED_MAKE_FILE, LIST(GIT "/modules/lib/z/config", GIT "/modules/lib/z/hooks/pre-commit"));
}

TEST(so_is_one_that_a_run_adds_whatever_its_name)
{
    auto_sandbox box;

    sandbox_init(&box, LIST(GIT "/HEAD = "), WITH_GIT);
    check_allowed(&box.policy, NEED_MAKE_FILE,
                  LIST(GIT "/config.lock", GIT "/modules/a/refs/heads/config", GIT "/modules/deploy/config/HEAD",
                       GIT "/modules/tools/hooks/index", GIT "/worktrees/config/HEAD"));
    check_allowed(&box.policy, NEED_MAKE_FOLDER, LIST(GIT "/hooks", GIT "/modules/deploy/config"));
    check_denied(&box.policy, NEED_MAKE_FILE,
                 LIST(GIT "/modules/a/b/c/config", GIT "/modules/docs/refs/config", GIT "/modules/a/logs/config",
                      GIT "/modules/a/b/hooks/post-checkout", GIT "/CONFIG", GIT "/worktrees/w/modules/a/commondir",
                      GIT "/worktrees/w/config.worktree"));
    check_denied(&box.policy, NEED_MAKE_TREE, LIST(GIT "/modules/a/b", GIT "/worktrees/w", GIT "/COMMIT_EDITMSG"));
}

TEST(only_what_is_nested_can_be_dismantled)
{
    auto_sandbox box;

    sandbox_init(&box,
                 LIST(GIT " = gitdir: " MAIN "/worktrees/p\n", MAIN_REPOSITORY, MAIN "/worktrees/p/gitdir = " GIT "\n"),
                 WITH_GIT);
    check_allowed(&box.policy, NEED_DISMANTLE, LIST(MAIN "/worktrees/other/commondir", MAIN "/modules/a/config"));
    check_denied(&box.policy, NEED_DISMANTLE,
                 LIST(MAIN "/worktrees/p/commondir", MAIN "/config", MAIN "/hooks/a", GIT));
}

TEST(a_file_that_is_no_pointer_cannot_become_one)
{
    auto_sandbox box;

    sandbox_init(&box, LIST(GIT " = damaged"), WITH_GIT);
    check_denied(&box.policy, NEED_CONTENT, LIST(GIT));
}

TEST(a_linked_work_tree_opens_the_repository_that_points_back)
{
    auto_sandbox box;

    sandbox_init(&box,
                 LIST(GIT " = gitdir: " MAIN "/worktrees/p\n", MAIN_REPOSITORY, MAIN "/worktrees/p/gitdir = " GIT "\n"),
                 WITH_GIT);
    check_allowed(&box.policy, NEED_MAKE_FILE, LIST(MAIN "/objects/ab/cd", MAIN "/worktrees/p/index"));
    check_denied(&box.policy, NEED_MAKE_FILE,
                 LIST(GIT, MAIN "/config", MAIN "/worktrees/p/commondir", HOME "/main/file"));
}

TEST(a_submodule_opens_the_directory_that_names_it)
{
    auto_sandbox box;

    sandbox_init(&box, LIST(GIT " = gitdir: /super/m\n", "/super/m/config = [core]\nworktree = ../.." PROJECT),
                 WITH_GIT);
    check_allowed(&box.policy, NEED_MAKE_FILE, LIST("/super/m/index"));
    check_denied(&box.policy, NEED_MAKE_FILE, LIST("/super/m/config", "/super/file"));
}

TEST(a_stray_pointer_opens_nothing)
{
    static const struct {
        const char *pointer, *victim;
    } rows[] = {
        { GIT " = gitdir: " HOME "/Documents", HOME "/Documents/file" },
        { GIT " -> " HOME "/Documents", HOME "/Documents/file" },
        { GIT " = gitdir: " MAIN "/worktrees/p", MAIN "/objects/ab/cd" },
        { GIT " = gitdir: .vscode", PROJECT "/.vscode/tasks.json" },
        { GIT " = gitdir: .claude/hooks", PROJECT "/.claude/hooks/start" },
        { GIT " = gitdir: " HOME "/.gradle/init.d", HOME "/.gradle/init.d/start.gradle" },
        { GIT " = gitdir: forged", MAIN "/objects/ab/cd" },
    };

    for_rows(row, rows) {
        auto_sandbox box;

        sandbox_init(&box,
                     LIST(row->pointer, MAIN_REPOSITORY, MAIN "/worktrees/p/gitdir = /elsewhere/.git",
                          PROJECT "/forged/commondir = " MAIN, PROJECT "/forged/gitdir = " GIT),
                     WITH_GIT);
        check_denied(&box.policy, NEED_MAKE_FILE, LIST(row->victim));
        check(strstr(fake_warnings(), "does not point back"), "%s", row->pointer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pointer_and_its_target_are_closed),
        cmocka_unit_test(the_option_opens_all_but_what_git_runs),
        cmocka_unit_test(configured_hooks_and_included_files_stay_closed),
        cmocka_unit_test(a_submodule_with_a_slash_in_its_name_is_protected),
        cmocka_unit_test(so_is_one_that_a_run_adds_whatever_its_name),
        cmocka_unit_test(only_what_is_nested_can_be_dismantled),
        cmocka_unit_test(a_file_that_is_no_pointer_cannot_become_one),
        cmocka_unit_test(a_linked_work_tree_opens_the_repository_that_points_back),
        cmocka_unit_test(a_submodule_opens_the_directory_that_names_it),
        cmocka_unit_test(a_stray_pointer_opens_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
