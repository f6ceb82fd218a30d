/* Which folders a run takes for its projects. */
#include "tests/unit/unit.h"

#include "policy/paths/project.h"
#include "tests/unit/fake_world.h"

TEST(the_default_is_the_enclosing_work_tree)
{
    static const struct {
        const char *cwd, *fact, *projects;
    } rows[] = {
        { PROJECT "/src", PROJECT "/.git/HEAD = ", PROJECT "|" },
        { PROJECT "/src", PROJECT "/.git = gitdir: /elsewhere", PROJECT "|" },
        { PROJECT "/src", PROJECT "/.git/", PROJECT "/src|" },
        { PROJECT, HOME "/.git/HEAD = ", PROJECT "|" },
        { "/tmp/work", "/tmp/.git/HEAD = ", "/tmp/work|" },
        { HOME, HOME "/.git/HEAD = ", "" },
        { "/", NULL, "" },
        { NULL, NULL, "" },
    };

    for_rows(row, rows) {
        struct world world = fake_world(LIST(row->fact));
        auto_strv projects = { 0 };
        struct error error;

        world.cwd = row->cwd;
        assert_int_equal(find_projects(&world, &(struct strv){ 0 }, &projects, &error), 0);
        check_list(&projects, row->projects);
    }
}

TEST(named_projects_are_resolved_and_taken_once)
{
    struct world world = fake_world(LIST("/link -> " PROJECT));
    struct strv named = { (char *[]){ "/link", ".", HOME, NULL }, 3 };
    auto_strv projects = { 0 };
    struct error error;

    assert_int_equal(find_projects(&world, &named, &projects, &error), 0);
    check_list(&projects, PROJECT "|" HOME "|");
}

TEST(a_named_project_must_be_a_folder)
{
    struct world world = fake_world(LIST("/file = "));
    struct strv named = { (char *[]){ "/file", NULL }, 1 };
    auto_strv projects = { 0 };
    struct error error;

    assert_int_equal(find_projects(&world, &named, &projects, &error), -ENOTDIR);
    assert_non_null(strstr(error.text, "--project /file"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_the_enclosing_work_tree),
        cmocka_unit_test(named_projects_are_resolved_and_taken_once),
        cmocka_unit_test(a_named_project_must_be_a_folder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
