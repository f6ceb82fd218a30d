/* Rules follow the symbolic links in their paths, and hold those links in place. */
#include "tests/unit/unit.h"

#include "policy/paths/anchor.h"
#include "tests/unit/fake_world.h"

TEST(links_resolve_as_in_the_kernel)
{
    static const struct {
        const char *path, *resolved, *links;
    } rows[] = {
        { "b//./c/", "/a/b/c", "" },
        { "../../..", "/", "" },
        { "absolute/x", "/far/away/x", "/a/absolute|" },
        { "absolute/..", "/far", "/a/absolute|" },
        { "b/relative/x", "/far/away/x", "/a/b/relative|/a/absolute|" },
        { "absent/../absolute", "/far/away", "/a/absolute|" },
        { "/a/dangling/x", "/a/absent/x", "/a/dangling|" },
    };
    struct world world = fake_world(
        LIST("/far/away/", "/a/absolute -> /far/away", "/a/b/relative -> ../absolute", "/a/dangling -> absent"));

    for_rows(row, rows) {
        auto_free char *resolved = NULL;
        auto_strv links = { 0 };

        assert_int_equal(resolve_links(&world, "/a", row->path, &links, &resolved), 0);
        assert_string_equal(resolved, row->resolved);
        check_list(&links, row->links);
    }
}

TEST(a_loop_stands_for_itself)
{
    struct world world = fake_world(LIST("/loop -> loop"));
    auto_free char *resolved = NULL;

    assert_int_equal(resolve_links(&world, "/", "loop", NULL, &resolved), 0);
    assert_string_equal(resolved, "/loop");
}

TEST(a_protection_covers_its_target_and_pins_each_link)
{
    auto_sandbox box;

    sandbox_init(&box, LIST(PROJECT "/.vscode -> links/editor", PROJECT "/links/editor -> ../shared/editor"), "");
    check_denied(&box.policy, NEED_CONTENT, LIST(PROJECT "/shared/editor/tasks.json"));
    check_denied(&box.policy, NEED_REMOVE, LIST(PROJECT "/.vscode", PROJECT "/links/editor"));
    check_denied(&box.policy, NEED_MOVE_TREE, LIST(PROJECT "/links", PROJECT "/shared"));
    check_allowed(&box.policy, NEED_MAKE_FILE, LIST(PROJECT "/links/other", PROJECT "/shared/other"));
}

TEST(a_protecting_wildcard_follows_the_links_that_it_matches)
{
    auto_sandbox box;

    sandbox_init(&box, LIST(PROJECT "/a.env -> secrets/a", PROJECT "/b.txt -> secrets/b"),
                 "{\"filesystem\": {\"readOnly\": [\"*.env\"]}}");
    check_denied(&box.policy, NEED_MAKE_FILE, LIST(PROJECT "/secrets/a", PROJECT "/new.env"));
    check_allowed(&box.policy, NEED_MAKE_FILE, LIST(PROJECT "/secrets/b"));
}

TEST(a_granting_wildcard_follows_none)
{
    auto_sandbox box;

    sandbox_init(&box, LIST("/data/planted -> /etc"), "{\"filesystem\": {\"readWrite\": [\"/data/*\"]}}");
    check_allowed(&box.policy, NEED_CONTENT, LIST("/data/set/file"));
    check_denied(&box.policy, NEED_CONTENT, LIST("/etc/file"));
}

TEST(a_memo_answers_only_for_what_it_has_seen)
{
    struct world world = fake_world(LIST("/d/"));
    auto_world_memo memo = { 0 };
    char target[16];

    world.memo = &memo;
    assert_int_equal(world_read_link(&world, "/d", target, sizeof(target)), -EINVAL);
    assert_int_equal(world_read_link(&world, "/a", target, sizeof(target)), -ENOENT);

    /* The disk changes, which shows where the memo is not asked. */
    fake_world(LIST("/d -> x", "/a/b -> x", "/ab -> x"));
    assert_int_equal(world_read_link(&world, "/d", target, sizeof(target)), -EINVAL);
    assert_int_equal(world_read_link(&world, "/a/b", target, sizeof(target)), -ENOENT);
    assert_int_equal(world_kind(&world, "/a"), FILE_ABSENT);
    assert_int_equal(world_read_link(&world, "/ab", target, sizeof(target)), 0);
    world.memo = NULL;
    assert_int_equal(world_read_link(&world, "/a/b", target, sizeof(target)), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_resolve_as_in_the_kernel),
        cmocka_unit_test(a_loop_stands_for_itself),
        cmocka_unit_test(a_protection_covers_its_target_and_pins_each_link),
        cmocka_unit_test(a_protecting_wildcard_follows_the_links_that_it_matches),
        cmocka_unit_test(a_granting_wildcard_follows_none),
        cmocka_unit_test(a_memo_answers_only_for_what_it_has_seen),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
