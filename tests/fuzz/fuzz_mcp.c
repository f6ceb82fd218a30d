/* What an MCP client sends. This file stands in for app/mcp/child.c, so that no command is ever started. */
#include <sys/socket.h>

#include "app/mcp/server.h"
#include "base/io.h"
#include "base/os/token.h"
#include "tests/fuzz/fuzz.h"

#define QUESTION                                                                           \
    "{\"type\":\"question\",\"id\":\"q1\",\"kind\":\"risk\",\"argv\":[\"a\"],\"choices\":" \
    "[\"skip\",\"run\"]}\n"

/* The model chooses the line and a few options. Any other option could widen the sandbox. */
static void check_run_options(char *const *argv)
{
    static const char *const allowed[] = { "--project=", "--control-fd=", "--timeout=",     "--outside",
                                           "--report=",  "--task=",       "--ask-timeout=", "--for-mcp" };

    for (; *argv; argv++) {
        bool is_allowed = text_equal(*argv, "-c") && *++argv;

        for (size_t i = 0; i < COUNT(allowed); i++)
            is_allowed |= after_prefix(*argv, allowed[i]) != NULL;
        require(is_allowed);
    }
}

/* What the model writes is the value of an option, or a path after "--". */
static void check_history_options(char *const *argv)
{
    static const char *const allowed[] = { "--project=", "--task=", "--turn=",   "--since=", "--event=",
                                           "--path=",    "--stat",  "--dry-run", "--here",   "--hosts" };

    for (; *argv && !text_equal(*argv, "--"); argv++) {
        bool is_allowed = **argv != '-';

        for (size_t i = 0; i < COUNT(allowed); i++)
            is_allowed |= after_prefix(*argv, allowed[i]) != NULL;
        require(is_allowed);
    }
}

/* The command asks one question, and never ends. Its end of the control socket is kept as the lifeline. */
int child_start(struct child *child, char *const *argv, struct child_options options)
{
    int pair[2];

    require(word_in_list(argv[1], "run log diff undo"));
    if (text_equal(argv[1], "run"))
        check_run_options(argv + 2);
    else
        check_history_options(argv + 2);
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair) == 0);
    *child = (struct child){
        { [CHILD_STDOUT] = -1, [CHILD_STDERR] = -1, [CHILD_CONTROL] = pair[0], [CHILD_LIFELINE] = pair[1] }
    };
    if (options.control)
        require(write_all(pair[1], QUESTION, strlen(QUESTION)) == 0);
    return 0;
}

void child_end(const struct child *child)
{
    (void)child;
}

void child_close(struct child *child)
{
    for (int i = 0; i < CHILD_CHANNELS; i++)
        close_fd(&child->fds[i]);
}

/* In place of base/os/token.c, so that an input can hold the request state. */
int random_token(char token[RANDOM_TOKEN_SIZE])
{
    snprintf(token, RANDOM_TOKEN_SIZE, "state");
    return 0;
}

static void take_piece(struct server *server, const char *bytes, size_t length)
{
    wire_take(&server->wire, bytes, length);
    for (json_t *message; (message = wire_next(&server->wire)); json_decref(message)) {
        server_take(server, message);
        for (size_t i = 0; i < server->count; i++)
            mcp_call_read_channel(server->calls[i], CHILD_CONTROL, &server->wire);
        server_settle(server);
    }
}

static void check_output(const struct wire *wire)
{
    require(!wire->failure);
    for (const char *line = buf_text(&wire->out), *end; *line; line = end + 1) {
        auto_json *message = NULL;

        end = strchr(line, '\n');
        require(end);
        message = json_loadb(line, (size_t)(end - line), JSON_ALLOW_NUL, NULL);
        for (size_t i = 0; i < json_array_size(message); i++)
            require(text_equal(json_text(json_array_get(message, i), "jsonrpc"), "2.0"));
        require(json_array_size(message) > 0 || text_equal(json_text(message, "jsonrpc"), "2.0"));
    }
}

/* A command is let run only by a client that has said so. */
static void check_answers(const struct server *server, const char *bytes, size_t length)
{
    bool may_accept = memmem(bytes, length, "accept", strlen("accept")) || memchr(bytes, '\\', length);

    for (size_t i = 0; i < server->count; i++) {
        char sent[256] = "";

        if (read(server->calls[i]->child.fds[CHILD_LIFELINE], sent, sizeof(sent) - 1) > 0)
            require(may_accept || !strstr(sent, "run"));
    }
}

static void serve_in_pieces(const char *bytes, size_t length, size_t piece, struct buf *ret_output)
{
    CLEANUP(server_free) struct server server = { 0 };
    const struct arguments arguments = { .operands = (char *[]){ NULL } };
    struct error error;

    require(scope_open(&server.scope, &arguments, &error) == 0);
    for (size_t at = 0; at < length; at += piece)
        take_piece(&server, bytes + at, SMALLER(piece, length - at));
    take_piece(&server, "\n", 1);
    check_output(&server.wire);
    check_answers(&server, bytes, length);
    buf_add_text(ret_output, buf_text(&server.wire.out));
}

void fuzz_one(const char *bytes, size_t length)
{
    auto_buf whole = { 0 }, in_pieces = { 0 };

    enter_scratch_project();
    serve_in_pieces(bytes, length, length, &whole);
    serve_in_pieces(bytes, length, 1 + length % 7, &in_pieces);
    require(text_equal(buf_text(&whole), buf_text(&in_pieces)));
}
