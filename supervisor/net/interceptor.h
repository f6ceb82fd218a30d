/*
 * The supervisor's own ports, to which the broker leads what a command sends to a name server or a proxy. They listen
 * on the loopback device alone. Each process and server gets an address of its own in 127.0.0.0/8, which so tells who
 * is calling, and whom it has meant. A socket that can use only IPv6 is led to ::1, and is known by its own port.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/buf.h"
#include "base/ip.h"
#include "base/number_map.h"

#define MAX_PROGRAM_PATH 512

enum intercepted_kind { INTERCEPTED_NAME_SERVER, INTERCEPTED_PROXY, INTERCEPTED_KINDS };

struct intercepted {
    enum intercepted_kind kind;
    struct endpoint server;
    pid_t pid;
    char program[MAX_PROGRAM_PATH];
};

/* They are called in threads of their own, and may wait. */
struct interceptor_handlers {
    void *context;
    /* Appends the reply, if there is to be one, of at most `limit` bytes. */
    void (*answer_query)(void *context, const struct intercepted *client, const struct buf *query, size_t limit,
                         struct buf *reply);
    void (*serve_proxy_client)(void *context, const struct intercepted *client, int fd);
};

/* It lasts until the process ends. Its ports are opened when they are first needed. */
struct interceptor {
    struct interceptor_handlers handlers;
    pthread_mutex_t lock;
    struct own_port {
        struct interceptor *interceptor;
        bool is_datagram, is_ipv6;
        int fd;
        uint16_t number; /* 0 until it is open */
    } ports[2][2];       /* by is_datagram and is_ipv6 */
    uint64_t secret;
    struct number_map clients;             /* from a token to its struct intercepted */
    atomic_int threads[INTERCEPTED_KINDS]; /* that are serving */
};

void interceptor_init(struct interceptor *interceptor, const struct interceptor_handlers *handlers);

/* The endpoint to use in place of the client's server. `ipv6_only_port` may be 0. Call it as the supervisor. */
int interceptor_route(struct interceptor *interceptor, const struct intercepted *client, bool is_datagram,
                      uint16_t ipv6_only_port, struct endpoint *ret);
