#include "app/mcp/cmd_mcp.h"

#include <poll.h>
#include <signal.h>

#include "app/mcp/server.h"
#include "base/clock.h"
#include "base/output.h"
#include "supervisor/platform.h"

/* A client that reads nothing gets to ask for nothing more. */
#define MAX_BACKLOG (16 << 20)
#define LAST_FLUSH_MS 1000

enum { WATCH_INPUT, WATCH_OUTPUT, WATCH_CALLS };

static int64_t tick(struct server *server)
{
    int64_t next = NO_DEADLINE;

    for (size_t i = 0; i < server->count; i++) {
        int64_t due = mcp_call_tick(server->calls[i], &server->wire);

        next = SMALLER(due, next);
    }
    return next;
}

static void read_client(struct server *server)
{
    wire_read(&server->wire);
    for (json_t *message; (message = wire_next(&server->wire)); json_decref(message))
        server_take(server, message);
}

static int take_turn(struct server *server, bool listening)
{
    struct pollfd events[WATCH_CALLS + MAX_CALLS * CHILD_CHANNELS], *channels = events + WATCH_CALLS;
    size_t count = server->count * CHILD_CHANNELS;
    struct wire *wire = &server->wire;
    int64_t deadline = tick(server);

    events[WATCH_INPUT] = events[WATCH_OUTPUT] = (struct pollfd){ .fd = -1 };
    if (listening)
        events[WATCH_INPUT].fd = STDIN_FILENO;
    if (wire_backlog(wire) < MAX_BACKLOG)
        events[WATCH_INPUT].events = POLLIN;
    if (wire_backlog(wire) && !wire->failure)
        events[WATCH_OUTPUT] = (struct pollfd){ .fd = STDOUT_FILENO, .events = POLLOUT };
    for (size_t i = 0; i < count; i++)
        channels[i] = (struct pollfd){ server->calls[i / CHILD_CHANNELS]->child.fds[i % CHILD_CHANNELS], POLLIN };
    if (poll(events, WATCH_CALLS + count, ms_until(deadline)) < 0) {
        if (errno != EINTR)
            return last_error();
        return 0;
    }
    for (size_t i = 0; i < count; i++)
        if (channels[i].revents)
            mcp_call_read_channel(server->calls[i / CHILD_CHANNELS], i % CHILD_CHANNELS, wire);
    server_settle(server);
    if (events[WATCH_INPUT].revents)
        read_client(server);
    wire_flush(wire, 0);
    return 0;
}

static bool has_monitors(const struct server *server)
{
    for (size_t i = 0; i < server->count; i++)
        if (server->calls[i]->child.fds[CHILD_LIFELINE] >= 0)
            return true;
    return false;
}

static int serve(struct server *server)
{
    struct wire *wire = &server->wire;
    int r = 0;

    while (r == 0 && !wire->ended && !wire->failure)
        r = take_turn(server, true);
    for (size_t i = 0; i < server->count; i++)
        mcp_call_cancel(server->calls[i], wire);
    while (r == 0 && has_monitors(server))
        r = take_turn(server, false);
    wire_flush(wire, LAST_FLUSH_MS);
    if (r < 0 || wire->failure == -EPIPE)
        return r;
    return wire->failure;
}

int cmd_mcp(const struct arguments *arguments, struct error *error)
{
    CLEANUP(server_free) struct server server = { 0 };
    int r = require_outside("serve MCP", error);

    if (r < 0)
        return r;
    if (arguments->operands[0])
        return fail(error, -EINVAL, "unexpected \"%.80s\"; see stile mcp --help", arguments->operands[0]);
    r = scope_open(&server.scope, arguments, error);
    if (r < 0)
        return r;
    if (isatty(STDIN_FILENO))
        log_notice("this is a server for an agent to start; it now reads MCP messages, until Ctrl-D");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_IGN);
    r = serve(&server);
    if (r < 0)
        return fail_with_cause(error, r, "cannot go on serving");
    return 0;
}
