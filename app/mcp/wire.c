#include "app/mcp/wire.h"

#include <limits.h>
#include <poll.h>

#define MAX_MESSAGE ((size_t)MAX_MESSAGE_MIB << 20)
#define MAX_EXACT 0x1p53

void wire_free(struct wire *wire)
{
    buf_free(&wire->in);
    buf_free(&wire->out);
}

static void drop_front(struct buf *buf, size_t count)
{
    if (!count)
        return;
    memmove(buf->data, buf->data + count, buf->length - count);
    buf_cut(buf, buf->length - count);
}

void wire_take(struct wire *wire, const char *bytes, size_t length)
{
    drop_front(&wire->in, wire->taken);
    wire->scanned -= wire->taken;
    wire->taken = 0;
    buf_add(&wire->in, bytes, length);
    if (wire->in.failed)
        wire->failure = -ENOMEM;
}

void wire_read(struct wire *wire)
{
    char piece[1 << 16];
    ssize_t count = read(STDIN_FILENO, piece, sizeof(piece));

    if (count > 0) {
        wire_take(wire, piece, (size_t)count);
    } else if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
        wire->ended = true;
        /* The last line may lack its end. */
        wire_take(wire, "\n", 1);
    }
}

/*
 * JSON may hold half a surrogate pair, a huge integer or a key twice, and the parser takes none of them. The client
 * would wait in vain for an answer with the request's id, so this reads the line once more, loosely.
 */
static json_t *salvage_id(const char *line, size_t length)
{
    auto_free char *masked = strndup(line, length);
    auto_json *request = NULL;
    json_t *id = NULL;
    double number;

    for (char *at = masked; at && (at = strstr(at, "\\u")); at += 2)
        if (at[2] == 'd' || at[2] == 'D')
            at[2] = '1';
    if (masked)
        request = json_loads(masked, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    if (json_object_get(request, "method"))
        id = json_object_get(request, "id");
    if (json_is_string(id))
        return json_incref(id);
    number = json_real_value(id);
    if (!json_is_real(id) || number <= -MAX_EXACT || number >= MAX_EXACT)
        return NULL;
    return json_integer((json_int_t)number);
}

static json_t *parse(struct wire *wire, const char *line, size_t length)
{
    json_error_t error;
    json_t *message;

    if (strspn(line, " \t\r") >= length)
        return NULL;
    message = json_loadb(line, length, JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
    if (!message) {
        auto_json *id = salvage_id(line, length);
        struct error why;

        error_set(&why, "cannot read this line as JSON: %s", error.text);
        wire_send(wire, rpc_error_message(id, RPC_PARSE, why.text));
    }
    return message;
}

json_t *wire_next(struct wire *wire)
{
    json_t *message = NULL;

    while (!message && wire->scanned < wire->in.length) {
        const char *line = wire->in.data + wire->taken;
        const char *end = memchr(wire->in.data + wire->scanned, '\n', wire->in.length - wire->scanned);
        size_t length;

        if (end)
            length = (size_t)(end - line);
        else
            length = wire->in.length - wire->taken;
        wire->scanned = wire->taken + length + (end != NULL);
        if (length > MAX_MESSAGE && !wire->skipping) {
            struct error why;

            error_set(&why, "a message may hold at most %d MiB", MAX_MESSAGE_MIB);
            wire_send(wire, rpc_error_message(NULL, RPC_REQUEST, why.text));
            wire->skipping = true;
        }
        if (end && !wire->skipping)
            message = parse(wire, line, length);
        if (end || wire->skipping)
            wire->taken = wire->scanned;
        if (end)
            wire->skipping = false;
    }
    return message;
}

/* O_NONBLOCK would reach whoever shares the stream, so each piece is one that a ready pipe takes whole. */
void wire_flush(struct wire *wire, int wait_ms)
{
    while (!wire->failure && wire_backlog(wire) && poll(&(struct pollfd){ STDOUT_FILENO, POLLOUT }, 1, wait_ms) > 0) {
        size_t left = wire_backlog(wire);
        ssize_t count = write(STDOUT_FILENO, wire->out.data + wire->sent, SMALLER(left, PIPE_BUF));

        if (count < 0 && errno != EINTR && errno != EAGAIN)
            wire->failure = last_error();
        if (count < 0)
            break;
        wire->sent += (size_t)count;
    }
    if (wire->sent >= wire_backlog(wire)) {
        drop_front(&wire->out, wire->sent);
        wire->sent = 0;
    }
}

void wire_send(struct wire *wire, json_t *message)
{
    if (json_add_line(&wire->out, message) < 0)
        wire->failure = -ENOMEM;
    json_decref(message);
}

void wire_notify(struct wire *wire, const char *method, json_t *params)
{
    wire_send(wire, json_pack("{ss ss so}", "jsonrpc", "2.0", "method", method, "params", params));
}

json_int_t wire_request(struct wire *wire, const char *method, json_t *params)
{
    wire->requests++;
    wire_send(wire,
              json_pack("{ss sI ss so}", "jsonrpc", "2.0", "id", wire->requests, "method", method, "params", params));
    return wire->requests;
}

json_t *rpc_error_message(json_t *id, enum rpc_error code, const char *text)
{
    return json_pack("{ss sO* s{si so}}", "jsonrpc", "2.0", "id", id, "error", "code", code, "message",
                     json_bytes(text));
}
