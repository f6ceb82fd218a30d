/* Exchanges with mock name servers. The reader is this program, started again. */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/os/signals.h"
#include "base/text.h"
#include "supervisor/net/dns_exchange.h"
#include "supervisor/net/dns_reader_main.h"
#include "tests/unit/dns_samples.h"

#define LONG_MS 30000
#define SHORT_MS 100

#define FIRST SAMPLE(REPLY_A(ANSWERING, "\1") TO_QUESTION IS_V4("\1"))
#define SECOND SAMPLE(REPLY_A(ANSWERING, "\1") TO_QUESTION IS_V4("\2"))
#define CUT_AFTER_FIRST SAMPLE(REPLY_A(TRUNCATED, "\2") TO_QUESTION IS_V4("\1") TO_QUESTION "\0")
#define CUT_EMPTY SAMPLE(REPLY_A(TRUNCATED, "\0"))

enum stream_manner { STREAM_REFUSED, STREAM_WHOLE, STREAM_BYTEWISE, STREAM_OTHER_ID, STREAM_CLOSED, STREAM_ENDLESS };

struct script {
    struct sample datagram; /* none is sent if it is empty */
    enum stream_manner manner;
    struct sample stream;
    size_t strays;  /* datagrams with another id that come first */
    size_t padding; /* zeros after the datagram */
};

struct mock {
    struct script script;
    struct endpoint endpoint;
    int udp, tcp, stop[2];
    pthread_t thread;
    struct buf queries;
};

static bool is_stopped(const struct mock *mock, int milliseconds)
{
    return poll(&(struct pollfd){ .fd = mock->stop[0], .events = POLLIN }, 1, milliseconds) > 0;
}

static void add_with_id(struct buf *out, struct sample sample, const uint8_t *query, bool is_other)
{
    buf_add(out, (uint8_t[]){ query[0], query[1] ^ is_other }, 2);
    buf_add(out, sample.bytes + 2, sample.length - 2);
}

static void serve_datagram(struct mock *mock)
{
    auto_buf stray = { 0 }, reply = { 0 };
    struct sockaddr_storage client;
    socklen_t size = sizeof(client);
    uint8_t query[NS_PACKETSZ];
    ssize_t length = recvfrom(mock->udp, query, sizeof(query), 0, (struct sockaddr *)&client, &size);

    buf_add(&mock->queries, query, (size_t)length);
    add_with_id(&stray, (struct sample)SECOND, query, true);
    for (size_t i = 0; i < mock->script.strays && !is_stopped(mock, 0); i++)
        sendto(mock->udp, stray.data, i % stray.length, 0, (struct sockaddr *)&client, size);
    if (mock->script.datagram.length == 0)
        return;
    add_with_id(&reply, mock->script.datagram, query, false);
    for (size_t i = 0; i < mock->script.padding; i++)
        buf_add_char(&reply, '\0');
    sendto(mock->udp, reply.data, reply.length, 0, (struct sockaddr *)&client, size);
}

static void serve_stream(struct mock *mock)
{
    auto_close int fd = accept4(mock->tcp, NULL, NULL, SOCK_CLOEXEC);
    enum stream_manner manner = mock->script.manner;
    uint8_t query[sizeof(REPLY_A(ASKING, "\0")) + 1];
    auto_buf reply = { 0 };
    size_t step;

    if (recv(fd, query, sizeof(query), MSG_WAITALL) != sizeof(query) || query[1] != sizeof(query) - 2)
        return;
    while (manner == STREAM_ENDLESS && !is_stopped(mock, 5))
        send(fd, "\xFF", 1, MSG_NOSIGNAL);
    if (manner == STREAM_ENDLESS)
        return;
    buf_add(&reply, &(uint16_t){ htons((uint16_t)mock->script.stream.length) }, 2);
    add_with_id(&reply, mock->script.stream, query + 2, manner == STREAM_OTHER_ID);
    if (manner == STREAM_CLOSED)
        buf_cut(&reply, reply.length - 1);
    step = manner == STREAM_BYTEWISE ? 1 : reply.length;
    for (size_t at = 0; at < reply.length && !is_stopped(mock, 1); at += step)
        send(fd, reply.data + at, step, MSG_NOSIGNAL);
}

static void *serve(void *context)
{
    struct mock *mock = context;
    struct pollfd fds[] = { { mock->stop[0], POLLIN }, { mock->udp, POLLIN }, { mock->tcp, POLLIN } };

    while (poll(fds, mock->script.manner == STREAM_REFUSED ? 2 : 3, -1) > 0 && !fds[0].revents) {
        if (fds[1].revents)
            serve_datagram(mock);
        if (fds[2].revents)
            serve_stream(mock);
    }
    return NULL;
}

/* False if the port that UDP got is taken for TCP. */
static bool bind_both(struct mock *mock)
{
    auto_close int udp = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    auto_close int tcp = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_storage address;
    socklen_t size = endpoint_to_socket_address(&(struct endpoint){ ip_from_v4(INADDR_LOOPBACK) }, AF_INET, &address);

    assert_int_equal(bind(udp, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(udp, (struct sockaddr *)&address, &size), 0);
    if (bind(tcp, (struct sockaddr *)&address, size) < 0)
        return false;
    mock->udp = take_fd(&udp);
    mock->tcp = take_fd(&tcp);
    return endpoint_from_socket_address(&address, &mock->endpoint);
}

static void mock_start(struct mock *mock, struct script script)
{
    *mock = (struct mock){ .script = script };
    for (int tries = 0; !bind_both(mock); tries++)
        assert_in_range(tries, 0, 100);
    if (script.manner != STREAM_REFUSED)
        assert_int_equal(listen(mock->tcp, 1), 0);
    assert_int_equal(pipe2(mock->stop, O_CLOEXEC), 0);
    assert_int_equal(pthread_create(&mock->thread, NULL, serve, mock), 0);
}

/* The caller frees `queries`. */
static void mock_stop(struct mock *mock)
{
    close(mock->stop[1]);
    pthread_join(mock->thread, NULL);
    close(mock->stop[0]);
    close(mock->udp);
    close(mock->tcp);
}

/* The last byte of the answer's only address, or the error. */
static int look_up(struct dns_reader *reader, const struct mock *mock, struct wait_limit limit)
{
    struct dns_request request = { .server = mock->endpoint, .name = SAMPLE_NAME, .type = ns_t_a, .limit = limit };
    auto_dns_answer answer = { 0 };
    int r = dns_exchange(reader, &request, &answer);

    if (r < 0)
        return r;
    if (answer.rcode != 0 || answer.addresses.count != 1 || answer.message.length < NS_HFIXEDSZ)
        return -ENODATA;
    return answer.addresses.items[0].bytes[15];
}

static struct wait_limit within(int milliseconds)
{
    return (struct wait_limit){ .deadline = now_ms() + milliseconds };
}

static void end_reader(struct dns_reader *reader)
{
    dns_reader_rest(reader);
    while (waitpid(-1, NULL, WNOHANG) > 0)
        ;
    assert_int_equal(or_errno(waitpid(-1, NULL, WNOHANG)), -ECHILD);
}

TEST(each_manner_of_server_gives_an_answer_or_an_error)
{
    static const struct {
        const char *what;
        struct script script;
        int result;
    } rows[] = {
        { "plain", { FIRST, STREAM_WHOLE, SECOND }, 1 },
        { "other ids first", { FIRST, .strays = 60 }, 1 },
        { "a flood", { .strays = SIZE_MAX }, -ETIMEDOUT },
        { "silence", { .strays = 0 }, -ETIMEDOUT },
        { "another question", { SAMPLE(HEAD(ANSWERING, "\1", "\0") "\3net\0" IN_A) }, -EBADMSG },
        { "a compression loop", { SAMPLE(REPLY_A(ANSWERING, "\1") "\xC0\x21" IS_V4("\1")) }, -EBADMSG },
        { "a huge datagram", { FIRST, STREAM_WHOLE, SECOND, .padding = 60000 }, 2 },
        { "truncated", { CUT_AFTER_FIRST, STREAM_WHOLE, SECOND }, 2 },
        { "cut in the question", { SAMPLE(HEAD(TRUNCATED, "\1", "\0") "\3w"), STREAM_WHOLE, SECOND }, 2 },
        { "TCP in pieces", { CUT_EMPTY, STREAM_BYTEWISE, SECOND }, 2 },
        { "no TCP", { CUT_EMPTY }, -ECONNREFUSED },
        { "TCP with another id", { CUT_EMPTY, STREAM_OTHER_ID, SECOND }, -EBADMSG },
        { "TCP ends early", { CUT_EMPTY, STREAM_CLOSED, SECOND }, -EBADMSG },
        { "TCP gives no header", { CUT_EMPTY, STREAM_WHOLE, SAMPLE("id") }, -EBADMSG },
        { "TCP is truncated too", { CUT_EMPTY, STREAM_WHOLE, CUT_EMPTY }, -EBADMSG },
        { "TCP trickles", { CUT_EMPTY, STREAM_ENDLESS }, -ETIMEDOUT },
        { "an address, and no TCP", { CUT_AFTER_FIRST }, 1 },
        { "an address, and TCP trickles", { CUT_AFTER_FIRST, STREAM_ENDLESS }, 1 },
        { "an address, and TCP is malformed", { CUT_AFTER_FIRST, STREAM_WHOLE, SAMPLE(REPLY_A(ANSWERING, "\1")) }, 1 },
    };
    struct dns_reader reader;

    dns_reader_init(&reader);
    for_rows(row, rows) {
        struct mock mock;
        int r;

        mock_start(&mock, row->script);
        r = look_up(&reader, &mock, within(row->result == -ETIMEDOUT ? SHORT_MS : LONG_MS));
        mock_stop(&mock);
        buf_free(&mock.queries);
        check(r == row->result, "%s: %d", row->what, r);
    }
    end_reader(&reader);
}

TEST(the_query_holds_only_a_new_id_the_name_and_the_type)
{
    static const struct sample expected = SAMPLE(HEAD(ASKING, "\1", "\0") WIRE_NAME IN_A);
    const size_t rounds = 8;
    struct dns_reader reader;
    bool ids_differ = false;
    struct mock mock;

    dns_reader_init(&reader);
    mock_start(&mock, (struct script){ FIRST });
    for (size_t i = 0; i < rounds; i++)
        assert_int_equal(look_up(&reader, &mock, within(LONG_MS)), 1);
    mock_stop(&mock);
    assert_int_equal(mock.queries.length, rounds * expected.length);
    for (size_t at = 0; at < mock.queries.length; at += expected.length) {
        assert_memory_equal(mock.queries.data + at + 2, expected.bytes + 2, expected.length - 2);
        ids_differ |= memcmp(mock.queries.data + at, mock.queries.data, 2) != 0;
    }
    assert_true(ids_differ);
    buf_free(&mock.queries);
    end_reader(&reader);
}

static bool always(void *context)
{
    (void)context;
    return true;
}

TEST(a_withdrawal_ends_the_wait_and_the_reader_started_during_it)
{
    struct dns_reader reader;
    struct mock mock;

    dns_reader_init(&reader);
    assert_false(dns_reader_rest(&reader));
    mock_start(&mock, (struct script){ .strays = 0 });
    assert_int_equal(look_up(&reader, &mock, (struct wait_limit){ { always }, NO_DEADLINE }), -ECANCELED);
    mock_stop(&mock);
    buf_free(&mock.queries);
    assert_true(dns_reader_rest(&reader));
    end_reader(&reader);
}

struct client {
    struct dns_reader *reader;
    const struct mock *mock;
    atomic_int *busy;
    pthread_t thread;
    int expected, wrong;
};

static void *look_up_often(void *context)
{
    struct client *client = context;

    for (int i = 0; i < 25; i++)
        client->wrong += look_up(client->reader, client->mock, within(LONG_MS)) != client->expected;
    atomic_fetch_sub(client->busy, 1);
    return NULL;
}

static void check_threads(bool trusts_loader)
{
    struct client clients[6];
    atomic_int busy = COUNT(clients);
    struct dns_reader reader;
    struct mock mocks[2];
    int rests = 0;

    dns_reader_init(&reader);
    reader.trusts_loader = trusts_loader;
    mock_start(&mocks[0], (struct script){ FIRST });
    mock_start(&mocks[1], (struct script){ SECOND });
    for (size_t i = 0; i < COUNT(clients); i++) {
        clients[i] = (struct client){ &reader, &mocks[i % 2], &busy, .expected = 1 + (int)(i % 2) };
        assert_int_equal(pthread_create(&clients[i].thread, NULL, look_up_often, &clients[i]), 0);
    }
    while (atomic_load(&busy) > 0) {
        rests += dns_reader_rest(&reader);
        waitpid(-1, NULL, WNOHANG);
    }
    for_rows(client, clients) {
        pthread_join(client->thread, NULL);
        assert_int_equal(client->wrong, 0);
    }
    assert_true(rests + dns_reader_rest(&reader) > 0);
    for_rows(mock, mocks) {
        mock_stop(mock);
        buf_free(&mock->queries);
    }
    end_reader(&reader);
}

TEST(threads_get_their_own_answers_while_the_reader_is_rested_and_reaped)
{
    check_threads(true);
    check_threads(false);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_manner_of_server_gives_an_answer_or_an_error),
        cmocka_unit_test(the_query_holds_only_a_new_id_the_name_and_the_type),
        cmocka_unit_test(a_withdrawal_ends_the_wait_and_the_reader_started_during_it),
        cmocka_unit_test(threads_get_their_own_answers_while_the_reader_is_rested_and_reaped),
    };
    struct inherited_signals inherited;

    if (argc == 2 && text_equal(argv[1], "dns-reader"))
        dns_reader_main();
    /* As in the supervisor. */
    signals_block_all(&inherited);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
