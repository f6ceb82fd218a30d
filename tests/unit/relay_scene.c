#include "tests/unit/unit.h"

#include "tests/unit/relay_scene.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/text.h"
#include "supervisor/net/proxy_relay.h"

#define LIMIT_SECONDS 20
#define STACK_SIZE (512 << 10)

static bool allows(void *context, struct proxy_target *target, struct withdrawal client_left)
{
    struct scene *scene = context;
    struct ip_text address = ip_format(&target->address);

    buf_printf(&scene->judged, "%s:%u|", text_or(target->name, address.text), target->port);
    if (!target->name && text_equal(address.text, STAND_IN))
        target->name = "good.test";
    if (!target->name)
        return false;
    while (text_equal(target->name, "ask.test") && !answer_is_unwanted(client_left))
        poll(NULL, 0, ASK_POLL_MS);
    return after_prefix(target->name, "good") != NULL;
}

static void on_unreadable(void *context, const char *why)
{
    struct scene *scene = context;

    if (*why)
        buf_add_text(&scene->judged, "unreadable|");
}

static void list_addresses(void *context, struct proxy_addresses *ret)
{
    (void)context;
    *ret = (struct proxy_addresses){ .items = { ip_from_v4(INADDR_LOOPBACK) }, .count = 1 };
}

static void *relay(void *context)
{
    struct scene *scene = context;
    struct proxy_judge judge = {
        .context = scene, .allows = allows, .on_unreadable = on_unreadable, .list_addresses = list_addresses
    };
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    proxy_relay(scene->accepted, &scene->proxy_address, &judge);
    close_fd(&scene->accepted);
    return NULL;
}

/* Accepted sockets inherit these options. */
static int new_socket(void)
{
    struct timeval limit = { .tv_sec = LIMIT_SECONDS };
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    assert_return_code(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit)), errno);
    assert_return_code(setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit)), errno);
    assert_return_code(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)), errno);
    return fd;
}

void scene_start(struct scene *scene)
{
    scene_start_at(scene, ip_from_v4(INADDR_LOOPBACK));
}

void scene_start_at(struct scene *scene, struct ip_address chosen)
{
    struct sockaddr_storage address;
    struct sockaddr *generic = (struct sockaddr *)&address;
    socklen_t length =
        endpoint_to_socket_address(&(struct endpoint){ .ip = ip_from_v4(INADDR_LOOPBACK) }, AF_INET, &address);
    pthread_attr_t attributes;

    *scene = (struct scene){ .client = new_socket(), .proxy = -1, .listener = new_socket() };
    assert_return_code(bind(scene->listener, generic, length), errno);
    assert_return_code(listen(scene->listener, 4), errno);
    assert_return_code(getsockname(scene->listener, generic, &length), errno);
    assert_true(endpoint_from_socket_address(&address, &scene->proxy_address));
    scene->proxy_address.ip = chosen;
    assert_return_code(connect(scene->client, generic, length), errno);
    scene->accepted = accept4(scene->listener, NULL, NULL, SOCK_CLOEXEC);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    assert_int_equal(pthread_create(&scene->thread, &attributes, relay, scene), 0);
    pthread_attr_destroy(&attributes);
}

void scene_accept(struct scene *scene)
{
    close_fd(&scene->proxy);
    scene->proxy = accept4(scene->listener, NULL, NULL, SOCK_CLOEXEC);
    assert_return_code(scene->proxy, errno);
}

void scene_end(struct scene *scene, const char *judged)
{
    struct timespec limit = moment_in(CLOCK_REALTIME, LIMIT_SECONDS * 1000);

    close_fd(&scene->client);
    assert_int_equal(pthread_timedjoin_np(scene->thread, NULL, &limit), 0);
    assert_string_equal(buf_text(&scene->judged), judged);
    assert_int_equal(poll(&(struct pollfd){ .fd = scene->listener, .events = POLLIN }, 1, 0), 0);
    close_fd(&scene->proxy);
    close_fd(&scene->listener);
    buf_free(&scene->judged);
}

void say_bytes(int fd, const char *bytes, size_t length)
{
    assert_int_equal(send(fd, bytes, length, MSG_NOSIGNAL), length);
}

void hear_bytes(int fd, const char *bytes, size_t length)
{
    auto_free char *heard = calloc(length + 1, 1);

    assert_int_equal(recv(fd, heard, length, MSG_WAITALL), length);
    check(memcmp(heard, bytes, length) == 0, "heard %.200s", heard);
}

void hear_end(int fd)
{
    char heard[200] = "";

    check(recv(fd, heard, sizeof(heard) - 1, 0) == 0, "heard %s", heard);
}

void hear_refusal(int fd, const char *status, const char *words)
{
    auto_buf reply = { 0 }, start = { 0 }, field = { 0 };
    const char *body;

    assert_int_equal(read_all(fd, 4096, &reply), 0);
    body = text_or(strstr(reply.data, "\r\n\r\nstile: "), "\r\n\r\n") + 4;
    buf_printf(&start, "HTTP/1.1 %s ", status);
    buf_printf(&field, "\r\nContent-Length: %zu\r\n", strlen(body));
    check(after_prefix(reply.data, start.data) && strstr(reply.data, field.data) && strstr(body, words), "%s",
          reply.data);
}

void reset(int *fd)
{
    setsockopt(*fd, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = 1 }, sizeof(struct linger));
    close_fd(fd);
}
