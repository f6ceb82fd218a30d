/* Which of a supervisor's children count against the limits. The test plays the supervisor. */
#include "tests/unit/unit.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/os/linux/proc.h"
#include "supervisor/limits/census.h"
#include "supervisor/net/dns_reader_main.h"

#define TIME_LIMIT_SECONDS 30

/* For the handler of fork(), which takes no argument. */
static struct {
    struct census *census;
    bool has_seen_filter;
    size_t members;
} amid_start;

static bool is_before_linux_5_9;

/* The linker sends the census's calls here. */
int __real_process_filter_count(pid_t pid);
int __wrap_process_filter_count(pid_t pid);

int __wrap_process_filter_count(pid_t pid)
{
    if (is_before_linux_5_9)
        return -ENODATA;
    return __real_process_filter_count(pid);
}

static bool has_filtered_child(void)
{
    auto_pids all = { 0 };

    process_list(&all);
    for (size_t i = 0; i < all.count; i++) {
        struct process_stat stat;

        if (process_stat(all.items[i], &stat) == 0 && stat.parent == getpid() &&
            __real_process_filter_count(all.items[i]) > __real_process_filter_count(getpid()))
            return true;
    }
    return false;
}

static bool await_filtered_child(void)
{
    for (int64_t deadline = deadline_in(TIME_LIMIT_SECONDS); ms_until(deadline) != 0; poll(NULL, 0, 1))
        if (has_filtered_child())
            return true;
    return false;
}

/* As on a busy machine: the child is well under way before fork() has returned its number. */
static void count_amid_start(void)
{
    if (!amid_start.census)
        return;
    amid_start.has_seen_filter = await_filtered_child();
    census_take(amid_start.census, 0);
    amid_start.members = amid_start.census->members.count;
}

static void open_census(struct census *census, struct dns_reader *reader)
{
    dns_reader_init(reader);
    assert_int_equal(census_open(census, true), 0);
    census->dns_reader = reader;
}

static void close_census(struct census *census)
{
    closedir(census->proc);
    free(census->known.items);
    pids_free(&census->members);
}

TEST(the_dns_reader_never_counts)
{
    struct dns_reader reader;
    struct census census;

    open_census(&census, &reader);
    assert_int_equal(pthread_atfork(NULL, count_amid_start, NULL), 0);
    amid_start.census = &census;
    dns_reader_prepare(&reader);
    amid_start.census = NULL;
    assert_true(amid_start.has_seen_filter);
    assert_int_equal(amid_start.members, 0);
    assert_int_equal(census_take(&census, 0), 0);
    assert_int_equal(census.members.count, 0);
    assert_true(dns_reader_rest(&reader));
    assert_int_equal(wait(NULL), reader.process.pid);
    close_census(&census);
}

TEST(a_process_that_got_an_earlier_readers_number_counts)
{
    struct process_stat stat;
    struct dns_reader reader;
    struct census census;
    int link[2];
    pid_t child;

    open_census(&census, &reader);
    assert_int_equal(pipe(link), 0);
    child = fork();
    if (child == 0) {
        dup2(link[0], STDIN_FILENO);
        dns_reader_main();
    }
    assert_true(await_filtered_child());
    assert_int_equal(process_stat(child, &stat), 0);
    reader.process = (struct process_id){ child, stat.started - 1 };
    assert_int_equal(census_take(&census, 0), 0);
    assert_true(pids_contain(&census.members, child));
    close(link[0]);
    close(link[1]);
    assert_int_equal(wait(NULL), child);
    close_census(&census);
}

TEST(helpers_are_known_where_the_kernel_does_not_count_filters)
{
    struct dns_reader reader;
    struct census census;
    pid_t helper;

    is_before_linux_5_9 = true;
    open_census(&census, &reader);
    dns_reader_prepare(&reader);
    assert_true(await_filtered_child());
    helper = fork();
    if (helper == 0)
        _exit(pause());
    assert_int_equal(census_take(&census, 0), 0);
    is_before_linux_5_9 = false;
    kill(helper, SIGKILL);
    assert_true(dns_reader_rest(&reader));
    while (wait(NULL) > 0)
        ;
    assert_false(pids_contain(&census.members, reader.process.pid));
    assert_int_equal(pids_contain(&census.members, helper), process_has_filter(getpid()));
    close_census(&census);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dns_reader_never_counts),
        cmocka_unit_test(a_process_that_got_an_earlier_readers_number_counts),
        cmocka_unit_test(helpers_are_known_where_the_kernel_does_not_count_filters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
