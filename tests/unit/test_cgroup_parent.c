/* Where a run's cgroup may go, in a made-up hierarchy of plain files. */
#include "tests/unit/scratch.h"

#include <sys/xattr.h>

#include "base/buf.h"
#include "supervisor/limits/cgroup_parent.h"

#define ORDINARY_USER 1000

struct choice {
    int result;
    struct cgroup_parent parent;
    struct error why;
};

static void make_hierarchy(void)
{
    write_text("top/cgroup.subtree_control", "cpu memory pids\n");
    write_text("top/cgroup.procs", "");
    write_text("top/user/cgroup.subtree_control", "memory pids\n");
    write_text("top/user/cgroup.procs", "");
    write_text("top/user/memory.max", "1000000\n");
    write_text("top/user/slice/cgroup.subtree_control", "pids\n");
    write_text("top/user/slice/cpu.max", "max 100000\n");
    write_text("top/user/slice/cpuset.cpus", "\n");
    write_text("top/user/slice/own/cgroup.subtree_control", "");
    write_text("top/user/slice/own/pids.max", "max\n");
}

static struct choice choose(const char *own, uid_t user, bool has_systemd)
{
    auto_free char *mount = strdup(in_project("top"));
    struct cgroup_position position = {
        .mount = mount, .own = in_project(own), .user = user, .has_systemd = has_systemd
    };
    struct choice choice = { 0 };

    choice.result = cgroup_parent_choose(&position, &choice.parent, &choice.why);
    return choice;
}

static struct choice choose_as_user(void)
{
    return choose("top/user/slice/own", ORDINARY_USER, true);
}

TEST(it_is_the_nearest_that_hands_down_both_controllers)
{
    struct choice choice;

    make_hierarchy();
    choice = choose_as_user();
    assert_string_equal(choice.parent.path, in_project("top/user"));
    assert_true(choice.parent.max_tasks == UNLIMITED_TASKS);

    assert_int_equal(unlink("top/user/cgroup.procs"), 0);
    assert_int_equal(choose_as_user().result, -EACCES);

    write_text("top/user/cgroup.subtree_control", "memory\n");
    write_text("top/cgroup.subtree_control", "");
    assert_int_equal(choose_as_user().result, -ENOTSUP);
    assert_int_equal(choose("elsewhere", ORDINARY_USER, true).result, -EINVAL);
}

TEST(no_limit_of_the_callers_is_left_behind)
{
    static const struct {
        const char *file, *value;
    } rows[] = {
        { "own/memory.max", "9999999999\n" }, { "memory.high", "1000\n" },    { "own/memory.swap.max", "0\n" },
        { "cpu.max", "50000 100000\n" },      { "own/cpuset.cpus", "0-1\n" }, { "io.max", "8:16 rbps=2097152\n" },
        { "own/pids.max", "4095\n" },
    };

    for_rows(row, rows) {
        auto_free char *path = format_text("top/user/slice/%s", row->file);

        make_hierarchy();
        write_text(path, row->value);
        check(choose_as_user().result == -EPERM, "%s", row->file);
        assert_int_equal(unlink(path), 0);
    }
    write_text("top/user/slice/own/pids.max", "9000\n");
    write_text("top/user/slice/pids.max", "4915\n");
    assert_int_equal(choose_as_user().parent.max_tasks, 4915);
}

TEST(root_takes_only_what_is_meant_for_it)
{
    static const char own[] = "top/user/slice/own";

    make_hierarchy();
    assert_int_equal(choose(own, 0, false).result, -EACCES);
    assert_int_equal(choose("top", 0, true).result, -EACCES);
    assert_int_equal(choose("top", 0, false).result, 0);

    write_text("top/cgroup.type", "domain\n");
    assert_int_equal(choose(own, 0, false).result, 0);
    assert_int_equal(choose(own, 0, true).result, -EACCES);

    if (setxattr("top/user", "user.delegate", "1", 1, 0) < 0)
        skip();
    assert_int_equal(choose(own, 0, true).result, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(it_is_the_nearest_that_hands_down_both_controllers),
        SCRATCH_TEST(no_limit_of_the_callers_is_left_behind),
        SCRATCH_TEST(root_takes_only_what_is_meant_for_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
