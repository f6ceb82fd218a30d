/* Which rule wins, and what the steps on the way to a rule may undergo. */
#include "tests/unit/unit.h"

#include "policy/paths/pattern.h"
#include "policy/paths/sketch.h"
#include "policy/refusal/harmless.h"
#include "tests/unit/fake_world.h"

#define auto_policy CLEANUP(policy_free) struct policy

static const struct rule default_grant = { EFFECT_READ_WRITE, ORIGIN_DEFAULT };
static const struct rule default_protect = { EFFECT_READ_ONLY, ORIGIN_DEFAULT };
static const struct rule user_grant = { EFFECT_READ_WRITE, ORIGIN_USER };
static const struct rule user_protect = { EFFECT_READ_ONLY, ORIGIN_USER };
static const struct rule own_protect = { EFFECT_READ_ONLY, ORIGIN_ALWAYS };
static const struct rule opening = { EFFECT_OPENING, ORIGIN_DEFAULT };

static void add(struct policy *policy, const struct rule *kind, const char *pattern)
{
    assert_int_equal(policy_add(policy, kind, pattern), 0);
}

/* Starts with /p writable. */
static void start(struct policy *policy)
{
    assert_int_equal(policy_init(policy), 0);
    add(policy, &default_grant, "/p");
}

TEST(without_a_rule_every_need_is_denied)
{
    auto_policy policy;

    start(&policy);
    for (enum need need = NEED_CONTENT; need <= NEED_MOVE_TREE; need++) {
        struct ruling ruling = policy_judge(&policy, "/p2/file", need);

        assert_int_equal(ruling.verdict, VERDICT_DENY);
        assert_int_equal(ruling.cause, CAUSE_NO_RULE);
        assert_null(ruling.rule);
        check_allowed(&policy, need, LIST("/p/file"));
    }
}

TEST(the_way_to_a_grant_in_a_default_protection_can_be_made)
{
    auto_policy policy;

    start(&policy);
    add(&policy, &default_protect, "/p/g");
    add(&policy, &user_protect, "/p/u");
    add(&policy, &user_grant, "/p/g/a/in");
    add(&policy, &user_grant, "/p/u/in");
    check_allowed(&policy, NEED_MAKE_FOLDER, LIST("/p/g", "/p/g/a", "/p/g/a/in"));
    check_denied(&policy, NEED_MAKE_FOLDER, LIST("/p/g/b", "/p/u"));
    check_denied(&policy, NEED_MAKE_TREE, LIST("/p/g", "/p/g/a"));
    check_denied(&policy, NEED_MAKE_FILE, LIST("/p/g", "/p/g/a"));
}

TEST(a_protection_yields_only_to_a_grant_that_names_it)
{
    static const struct {
        const struct rule *protection, *grant;
        const char *granted;
        bool lifted;
    } rows[] = {
        { &default_protect, &user_grant, "/p/g", true },
        { &default_protect, &user_grant, "/p/g/in", true },
        { &default_protect, &opening, "/p/g/in", true },
        { &default_protect, &user_grant, "/p/g/other", false },
        { &default_protect, &user_grant, "/p", false },
        { &default_protect, &user_grant, "/p/*", false },
        { &default_protect, &default_grant, "/p/g/in", false },
        { &user_protect, &user_grant, "/p/g/in", false },
        { &user_protect, &opening, "/p/g", false },
        { &own_protect, &user_grant, "/p/g", false },
    };

    for_rows(row, rows) {
        auto_policy protect_first, grant_first;

        start(&protect_first);
        add(&protect_first, row->protection, "/p/g");
        add(&protect_first, row->grant, row->granted);
        start(&grant_first);
        add(&grant_first, row->grant, row->granted);
        add(&grant_first, row->protection, "/p/g");
        check(policy_allows(&protect_first, "/p/g/in/file", NEED_CONTENT) == row->lifted, "row %td", row - rows);
        check(policy_allows(&grant_first, "/p/g/in/file", NEED_CONTENT) == row->lifted, "row %td", row - rows);
    }
}

TEST(an_opening_grants_nothing)
{
    auto_policy policy;

    start(&policy);
    add(&policy, &opening, "/q");
    check_denied(&policy, NEED_CONTENT, LIST("/q/file"));
}

TEST(a_ruling_names_the_firmest_protect_and_the_nearest_grant)
{
    auto_policy policy;

    start(&policy);
    add(&policy, &default_protect, "/p/g");
    add(&policy, &own_protect, "/p/g/own");
    add(&policy, &user_grant, "/p/near");
    assert_string_equal(policy_judge(&policy, "/p/g/own/file", NEED_CONTENT).rule->path, "/p/g/own");
    assert_string_equal(policy_judge(&policy, "/p/near/file", NEED_CONTENT).rule->path, "/p/near");
}

TEST(the_way_to_a_protect_appears_only_by_mkdir_and_stays)
{
    auto_policy policy;

    start(&policy);
    add(&policy, &user_protect, "/p/a/b/guarded");
    for (enum need need = NEED_CONTENT; need <= NEED_MOVE_TREE; need++) {
        bool keeps_the_way = need == NEED_CONTENT || need == NEED_ATTRIBUTES || need == NEED_MAKE_FOLDER;

        (keeps_the_way ? check_allowed : check_denied)(&policy, need, LIST("/p/a", "/p/a/b"));
        check_denied(&policy, need, LIST("/p/a/b/guarded", "/p/a/b/guarded/file"));
        check_allowed(&policy, need, LIST("/p/a/b/beside"));
    }
    assert_int_equal(policy_judge(&policy, "/p/a", NEED_MOVE_TREE).cause, CAUSE_ON_THE_WAY);
}

TEST(a_wildcard_pins_trees_but_not_files)
{
    auto_policy policy;

    start(&policy);
    add(&policy, &user_protect, "/p/*/secret");
    check_denied(&policy, NEED_MOVE_TREE, LIST("/p/any"));
    check_denied(&policy, NEED_MAKE_TREE, LIST("/p/any"));
    check_allowed(&policy, NEED_MAKE_FILE, LIST("/p/any"));
    check_allowed(&policy, NEED_REMOVE, LIST("/p/any"));
}

TEST(a_writable_root_appears_only_by_mkdir)
{
    auto_policy policy;

    start(&policy);
    add(&policy, &default_grant, "/h/go/pkg");
    check_allowed(&policy, NEED_MAKE_FOLDER, LIST("/h/go", "/h/go/pkg"));
    check_denied(&policy, NEED_MAKE_FOLDER, LIST("/h/go/src"));
    check_denied(&policy, NEED_MAKE_TREE, LIST("/h/go", "/h/go/pkg"));
    check_denied(&policy, NEED_MAKE_FILE, LIST("/h/go", "/h/go/pkg"));
}

TEST(a_file_that_the_user_grants_can_be_made_but_not_as_a_link)
{
    auto_policy policy;

    start(&policy);
    add(&policy, &user_grant, "/h/notes");
    check_allowed(&policy, NEED_MAKE_FILE, LIST("/h/notes"));
    check_denied(&policy, NEED_MAKE_TREE, LIST("/h/notes"));
}

TEST(ignoring_case_widens_protections_and_never_grants)
{
    auto_policy policy;

    start(&policy);
    add(&policy, &default_protect, "/p/.git");
    check_allowed(&policy, NEED_CONTENT, LIST("/p/.GIT/config"));
    policy.ignore_case = true;
    check_denied(&policy, NEED_CONTENT, LIST("/p/.GIT/config", "/P/file"));
}

TEST(a_full_policy_refuses_more_rules)
{
    auto_policy policy;
    char pattern[32];

    start(&policy);
    for (int i = 1; i < MAX_RULES; i++) {
        snprintf(pattern, sizeof(pattern), "/%d", i);
        add(&policy, i % 2 ? &user_grant : &default_protect, pattern);
    }
    assert_int_equal(policy_add(&policy, &user_protect, "/more"), -E2BIG);
}

TEST(only_expected_denials_are_harmless)
{
    assert_true(denial_is_harmless(OP_CREATE, "/p/.git/index.lock", "/bin/git",
                                   (char *[]){ "git", "-C", "add", "status", NULL }));
    assert_false(denial_is_harmless(OP_CREATE, "/p/.git/index.lock", "/bin/git",
                                    (char *[]){ "git", "-C", "status", "add", NULL }));
    assert_false(
        denial_is_harmless(OP_CREATE, "/p/.git/index.lock", "/bin/touch", (char *[]){ "git", "status", NULL }));
    assert_false(denial_is_harmless(OP_CREATE, "/p/.git/index.lock", "/bin/git", NULL));
    assert_true(denial_is_harmless(OP_CREATE, "/lib/__pycache__/os.pyc.123", "/bin/python3", NULL));
    assert_false(denial_is_harmless(OP_CREATE, "/lib/__pycache__/os.py", "/bin/python3", NULL));
}

TEST(sketches_conflict_only_where_a_pattern_is_unrelated)
{
    static const char *const texts[] = { "/",
                                         "/p",
                                         "/P",
                                         "/p/a",
                                         "/p/ab",
                                         "/p/AB/c",
                                         "/p/a*",
                                         "/p/*/c",
                                         "/p/a\\*",
                                         "/p/\\a",
                                         "/p/**/c",
                                         "/**/c",
                                         "/p/x/y/c",
                                         "/1/2/3/4/5/6/7/8",
                                         "/1/2/3/4/5/6/7/8/9" };

    for_rows(pattern, texts)
        for_rows(path, texts)
            if (pattern_relate(*pattern, *path, true) != UNRELATED)
                check(!sketches_conflict(sketch_of_pattern(*pattern), sketch_of_path(*path)), "%s %s", *pattern, *path);
    assert_true(sketches_conflict(sketch_of_pattern("/home/u/.cache/*"), sketch_of_path("/home/u/project/a")));
}

static bool is_protection(const struct rule *rule, const void *context)
{
    (void)context;
    return rule_protects(rule);
}

TEST(rules_hold_after_sifting_and_shrinking)
{
    auto_policy policy;

    start(&policy);
    add(&policy, &user_protect, "/q/a\\*");
    add(&policy, &user_protect, "/r");
    policy_sift(&policy, is_protection, NULL);
    policy_shrink(&policy);
    assert_ptr_equal(policy_judge(&policy, "/q/a*", NEED_CONTENT).rule, &policy.rules[0]);
    assert_ptr_equal(policy_judge(&policy, "/r", NEED_CONTENT).rule, &policy.rules[1]);
    assert_string_equal(policy.rules[0].path, "/q/a*");
    add(&policy, &user_protect, "/r");
    assert_int_equal(policy_add(&policy, &user_protect, "/s"), -E2BIG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_rule_every_need_is_denied),
        cmocka_unit_test(the_way_to_a_grant_in_a_default_protection_can_be_made),
        cmocka_unit_test(a_protection_yields_only_to_a_grant_that_names_it),
        cmocka_unit_test(an_opening_grants_nothing),
        cmocka_unit_test(a_ruling_names_the_firmest_protect_and_the_nearest_grant),
        cmocka_unit_test(the_way_to_a_protect_appears_only_by_mkdir_and_stays),
        cmocka_unit_test(a_wildcard_pins_trees_but_not_files),
        cmocka_unit_test(a_writable_root_appears_only_by_mkdir),
        cmocka_unit_test(a_file_that_the_user_grants_can_be_made_but_not_as_a_link),
        cmocka_unit_test(ignoring_case_widens_protections_and_never_grants),
        cmocka_unit_test(a_full_policy_refuses_more_rules),
        cmocka_unit_test(sketches_conflict_only_where_a_pattern_is_unrelated),
        cmocka_unit_test(rules_hold_after_sifting_and_shrinking),
        cmocka_unit_test(only_expected_denials_are_harmless),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
