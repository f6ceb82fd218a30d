/* The reader's confinement and its replacement. The reader is this program, started again. */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/os/linux/allow_rules.h"
#include "base/os/linux/proc.h"
#include "base/text.h"
#include "supervisor/net/dns_reader.h"
#include "supervisor/net/dns_reader_main.h"
#include "tests/unit/dns_samples.h"

#define REPLY REPLY_A(ANSWERING, "\1") TO_QUESTION IS_V4("\1")
#define ADDRESS 0xC0000201

static void init_spawning(struct dns_reader *reader)
{
    dns_reader_init(reader);
    reader->trusts_loader = true;
}

static int read_sample(struct dns_reader *reader, uint16_t type, int64_t deadline, struct dns_reading *ret)
{
    auto_buf reply = { 0 };

    add_literal(&reply, REPLY);
    return dns_reader_read(reader, &(struct dns_question){ type, SAMPLE_NAME }, &reply,
                           &(struct wait_limit){ .deadline = deadline }, ret);
}

static bool works(struct dns_reader *reader)
{
    struct dns_reading reading;

    if (read_sample(reader, ns_t_a, NO_DEADLINE, &reading) < 0)
        return false;
    return reading.addresses.count == 1 && ip_to_v4(&reading.addresses.items[0]) == ADDRESS;
}

static int status_of(pid_t pid)
{
    int status;

    assert_int_equal(waitpid(pid, &status, WUNTRACED), pid);
    return status;
}

static void end_reader(struct dns_reader *reader)
{
    assert_true(dns_reader_rest(reader));
    assert_int_equal(waitpid(reader->process.pid, NULL, WNOHANG), reader->process.pid);
}

static void check_life_of_reader(bool trusts_loader)
{
    auto_strv argv = { 0 };
    struct dns_reader reader;
    int inheritable[2];
    char byte;

    assert_int_equal(pipe2(inheritable, O_NONBLOCK), 0);
    dns_reader_init(&reader);
    reader.trusts_loader = trusts_loader;
    assert_true(works(&reader));
    assert_int_equal(process_arguments(reader.process.pid, &argv), 0);
    assert_int_equal(strv_contains(&argv, "dns-reader"), trusts_loader);
    close(inheritable[1]);
    assert_int_equal(read(inheritable[0], &byte, 1), 0);
    close(inheritable[0]);
    close(reader.link);
    assert_int_equal(status_of(reader.process.pid), 0);
    close_fd(&reader.pidfd);
}

TEST(it_keeps_no_other_descriptor_and_ends_at_eof)
{
    check_life_of_reader(true);
}

TEST(it_runs_no_loader_that_is_not_trusted)
{
    check_life_of_reader(false);
}

TEST(one_that_was_killed_and_reaped_is_replaced)
{
    struct dns_reader reader;

    init_spawning(&reader);
    assert_true(works(&reader));
    kill(reader.process.pid, SIGKILL);
    assert_true(WIFSIGNALED(status_of(reader.process.pid)));
    assert_true(works(&reader));
    end_reader(&reader);
}

TEST(an_idle_one_ends_by_itself_and_is_replaced)
{
    struct dns_reader reader;
    struct timeval usual;

    init_spawning(&reader);
    usual = reader.idle_limit;
    assert_true(timerisset(&usual));
    reader.idle_limit = (struct timeval){ .tv_usec = 1000 };
    dns_reader_prepare(&reader);
    assert_int_equal(status_of(reader.process.pid), 0);
    dns_reader_prepare(&reader);
    assert_int_equal(status_of(reader.process.pid), 0);
    reader.idle_limit = usual;
    assert_true(works(&reader));
    end_reader(&reader);
}

static pid_t stop_reader(struct dns_reader *reader)
{
    assert_true(works(reader));
    kill(reader->process.pid, SIGSTOP);
    assert_true(WIFSTOPPED(status_of(reader->process.pid)));
    return reader->process.pid;
}

TEST(one_that_is_stopped_is_killed_and_replaced)
{
    struct dns_reading reading;
    struct dns_reader reader;
    pid_t stopped;

    init_spawning(&reader);
    stopped = stop_reader(&reader);
    assert_true(works(&reader));
    assert_int_equal(WTERMSIG(status_of(stopped)), SIGKILL);

    stopped = stop_reader(&reader);
    assert_int_equal(read_sample(&reader, ns_t_a, now_ms() + 10, &reading), -ETIMEDOUT);
    assert_int_equal(WTERMSIG(status_of(stopped)), SIGKILL);

    stop_reader(&reader);
    /* As where pidfd_open() is refused. */
    close_fd(&reader.pidfd);
    end_reader(&reader);
}

TEST(a_process_that_got_its_number_is_left_alone)
{
    struct dns_reader reader;
    pid_t stopped;

    init_spawning(&reader);
    stopped = stop_reader(&reader);
    close_fd(&reader.pidfd);
    reader.process.started--;
    assert_true(dns_reader_rest(&reader));
    kill(stopped, SIGCONT);
    assert_int_equal(status_of(stopped), 0);
}

TEST(an_implausible_result_is_not_used)
{
    const struct ip_address v4 = ip_from_v4(1);
    const struct {
        struct dns_reading reading;
        uint16_t type;
        int size_error;
    } rows[] = {
        { { 0, { { v4, v4, v4, v4, v4, v4, v4, v4 }, DNS_MAX_ADDRESSES + 1 } }, ns_t_a },
        { { 0, { { v4 }, 2 } }, ns_t_a },
        { { 0, { { v4 }, 1 } }, ns_t_aaaa },
        { { 0, { .count = 1 } }, ns_t_txt },
        { { 0, { { v4 }, 1, UINT32_MAX } }, ns_t_a },
        { { ns_r_nxdomain }, ns_t_a },
        { { 16 }, ns_t_a },
        { { -2 }, ns_t_a },
        { { 0, { { v4 }, 1 } }, ns_t_a, -1 },
        { { 0, { { v4 }, 1 } }, ns_t_a, 1 },
    };

    for_rows(row, rows) {
        struct dns_reading reading = { 0 };
        struct dns_reader reader;
        int pair[2], r;

        /* The test plays the first process. Its replacement is a real one. */
        assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair), 0);
        assert_true(write(pair[1], row, sizeof(row->reading) + row->size_error) > 0);
        init_spawning(&reader);
        reader.link = pair[0];
        r = read_sample(&reader, row->type, NO_DEADLINE, &reading);
        close(pair[1]);
        if (row->type == ns_t_a)
            check(r == 0 && ip_to_v4(&reading.addresses.items[0]) == ADDRESS, "row %td: %d", row - rows, r);
        else
            check(r == -EBADMSG, "row %td: %d", row - rows, r);
        end_reader(&reader);
    }
}

TEST(the_filter_kills_at_any_other_call)
{
    /* With these arguments, each would only fail. */
    static const long calls[] = { SYS_openat, SYS_socket, SYS_execve, SYS_sendto, SYS_ioctl, SYS_read, SYS_write };

    for_rows(call, calls) {
        pid_t pid = fork();

        if (pid == 0 && dns_reader_confine() == 0)
            syscall(*call, -1, 0, 0, 0, 0, 0);
        if (pid == 0)
            _exit(0);
        check(WTERMSIG(status_of(pid)) == SIGSYS, "call %ld", *call);
    }
}

/* The result of a reading under a filter that refuses one call, as a positive errno. */
static int error_without(unsigned call)
{
    struct sock_filter rules[] = {
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        ALLOW,
    };
    struct dns_reading reading;
    struct dns_reader reader;
    pid_t pid = fork();
    int r;

    if (pid != 0)
        return WEXITSTATUS(status_of(pid));
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ COUNT(rules), rules }, 0, 0) < 0)
        _exit(ENOSYS);
    init_spawning(&reader);
    r = read_sample(&reader, ns_t_a, NO_DEADLINE, &reading);
    dns_reader_rest(&reader);
    while (wait(NULL) > 0)
        ;
    _exit(-r);
}

TEST(it_works_under_an_outer_filter_but_not_without_its_own)
{
    assert_int_equal(error_without(SYS_pidfd_open), 0);
    assert_int_equal(error_without(SYS_pidfd_send_signal), 0);
    assert_int_equal(error_without(SYS_prctl), EIO);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_keeps_no_other_descriptor_and_ends_at_eof),
        cmocka_unit_test(it_runs_no_loader_that_is_not_trusted),
        cmocka_unit_test(one_that_was_killed_and_reaped_is_replaced),
        cmocka_unit_test(an_idle_one_ends_by_itself_and_is_replaced),
        cmocka_unit_test(one_that_is_stopped_is_killed_and_replaced),
        cmocka_unit_test(a_process_that_got_its_number_is_left_alone),
        cmocka_unit_test(an_implausible_result_is_not_used),
        cmocka_unit_test(the_filter_kills_at_any_other_call),
        cmocka_unit_test(it_works_under_an_outer_filter_but_not_without_its_own),
    };

    if (argc != 2 || !text_equal(argv[1], "dns-reader"))
        return cmocka_run_group_tests(tests, NULL, NULL);
    /* An environment fails every test that needs a reader. */
    if (environ[0])
        return 1;
    dns_reader_main();
}
