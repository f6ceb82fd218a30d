/* Trees of files and of processes. */
#include "tests/unit/scratch.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/os/file_tree.h"
#include "base/os/tree.h"

TEST(a_tree_is_removed_whatever_its_depth_and_modes)
{
    auto_close int at = open(".", O_RDONLY);

    for (int depth = 0; depth < 300; depth++) {
        auto_close int outer = take_fd(&at);

        assert_int_equal(mkdirat(outer, "d", 0700), 0);
        at = open_folder(outer, "d");
    }
    write_text("d/d/closed/file", "x");
    assert_int_equal(chmod("d/d/closed", 0), 0);
    assert_int_equal(remove_tree(AT_FDCWD, "d"), 0);
    assert_int_equal(access("d", F_OK), -1);
    assert_int_equal(remove_tree(AT_FDCWD, "d"), 0);
}

TEST(no_link_is_followed_out_of_a_tree)
{
    write_text("kept/file", "x");
    write_text("tree/file", "x");
    assert_int_equal(symlink("../kept", "tree/link"), 0);
    assert_int_equal(remove_tree(AT_FDCWD, "tree"), 0);
    assert_true(has_text("kept/file", "x"));
}

TEST(a_file_with_another_name_takes_no_room)
{
    static char text[65536];
    uint64_t alone;

    memset(text, 'x', sizeof(text) - 1);
    write_text("tree/file", text);
    alone = room_taken_by_tree(AT_FDCWD, "tree");
    assert_int_equal(link("tree/file", "other"), 0);
    assert_true(room_taken_by_tree(AT_FDCWD, "tree") < alone);
}

/* A child that has a child, both deaf to SIGTERM. The pipe's other end closes when the last of them has gone. */
static pid_t start_family(int *ret_pipe)
{
    int ends[2];
    pid_t child;
    char byte;

    assert_int_equal(pipe(ends), 0);
    child = fork();
    if (child == 0) {
        setpgid(0, 0);
        signal(SIGTERM, SIG_IGN);
        if (fork() == 0 && write(ends[1], "", 1) != 1)
            _exit(1);
        for (;;)
            pause();
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], &byte, 1), 1);
    *ret_pipe = ends[0];
    return child;
}

static bool has_ended(int pipe, int wait_ms)
{
    return poll(&(struct pollfd){ .fd = pipe, .events = POLLIN }, 1, wait_ms) == 1;
}

TEST(a_tree_is_killed_but_for_the_children_that_are_spared)
{
    auto_process_tree tree = { 0 }, everything = { 0 };
    auto_close int spared = -1, doomed = -1;

    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), 0);
    start_family(&spared);
    tree_spare_children(&tree);
    start_family(&doomed);
    assert_true(tree_signal(&tree, SIGTERM));
    assert_false(tree_await_end(&tree, 0.01));
    tree_kill(&tree);
    assert_true(has_ended(doomed, 0));
    assert_false(has_ended(spared, 0));
    assert_false(tree_signal(&tree, 0));
    tree_kill(&everything);
    assert_true(has_ended(spared, 0));
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

TEST(without_a_subreaper_an_orphan_is_still_known)
{
    auto_process_tree tree = { 0 };
    auto_close int family = -1;
    pid_t child;

    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0), 0);
    child = start_family(&family);
    tree_signal(&tree, SIGTERM);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    tree_kill(&tree);
    assert_true(has_ended(family, 60000));
}

TEST(a_signal_that_ends_a_parent_still_reaches_its_children)
{
    auto_process_tree tree = { 0 };
    auto_close int family = -1;
    bool have_all_ended;
    int ends[2];
    pid_t child;
    char byte;

    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0), 0);
    assert_int_equal(pipe(ends), 0);
    child = fork();
    if (child == 0) {
        int left = 200;

        setpgid(0, 0);
        while (left > 0 && fork() != 0)
            left--;
        if (left == 0 && write(ends[1], "", 1) != 1)
            _exit(1);
        for (;;)
            pause();
    }
    close(ends[1]);
    family = ends[0];
    assert_int_equal(read(family, &byte, 1), 1);
    tree_signal(&tree, SIGTERM);
    have_all_ended = has_ended(family, 20000);
    kill(-child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_true(have_all_ended);
}

TEST(a_process_group_is_a_tree_too)
{
    auto_close int family = -1;
    struct process_tree tree = { .group = start_family(&family) };

    assert_true(tree_signal(&tree, 0));
    tree_kill(&tree);
    assert_true(has_ended(family, 60000));
    waitpid(tree.group, NULL, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_tree_is_removed_whatever_its_depth_and_modes),
        SCRATCH_TEST(no_link_is_followed_out_of_a_tree),
        SCRATCH_TEST(a_file_with_another_name_takes_no_room),
        cmocka_unit_test(a_tree_is_killed_but_for_the_children_that_are_spared),
        cmocka_unit_test(without_a_subreaper_an_orphan_is_still_known),
        cmocka_unit_test(a_signal_that_ends_a_parent_still_reaches_its_children),
        cmocka_unit_test(a_process_group_is_a_tree_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
