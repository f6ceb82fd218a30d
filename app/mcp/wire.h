/* JSON-RPC on standard input and output, one message a line. Nothing here waits for the client. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#define MAX_MESSAGE_MIB 8

enum rpc_error {
    RPC_PARSE = -32700,
    RPC_REQUEST = -32600,
    RPC_METHOD = -32601,
    RPC_PARAMS = -32602,
    RPC_VERSION = -32022,
};

struct wire {
    struct buf in, out;
    size_t taken, scanned; /* of `in`: where the next line starts, and how far it has no end */
    size_t sent;           /* of `out` */
    bool skipping;         /* in a line that is too long */
    bool ended;            /* the input is over */
    int failure;           /* -errno once nothing more can be sent */
    json_int_t requests;   /* how many this side has made */
};

void wire_free(struct wire *wire);

/* Takes bytes from the client. */
void wire_take(struct wire *wire, const char *bytes, size_t length);

/* Reads them once. Call it when poll() reports standard input. */
void wire_read(struct wire *wire);

/* The next whole message, or NULL. A line that is no JSON is answered here. */
json_t *wire_next(struct wire *wire);

/* Writes as much as the client takes within `wait_ms` of each piece. */
void wire_flush(struct wire *wire, int wait_ms);

static inline size_t wire_backlog(const struct wire *wire)
{
    return wire->out.length - wire->sent;
}

/* These three take over `message` and `params`. wire_request() returns the request's id, which is above 0. */
void wire_send(struct wire *wire, json_t *message);
void wire_notify(struct wire *wire, const char *method, json_t *params);
json_int_t wire_request(struct wire *wire, const char *method, json_t *params);

/* A new error response. `id` is NULL where the message had none that could be read. */
json_t *rpc_error_message(json_t *id, enum rpc_error code, const char *text);
