/* Stands between a command and the user's proxy, and lets through only the requests for hosts that are allowed. */
#pragma once

#include "base/ip.h"
#include "base/os/linux/outer_network.h"
#include "supervisor/ask/answer.h"

/* A request's target: a name that is valid by host_name_is_valid(), or else an address. */
struct proxy_target {
    const char *name;
    struct ip_address address;
    uint16_t port;
};

#define MAX_PROXY_ADDRESSES 16

struct proxy_addresses {
    struct ip_address items[MAX_PROXY_ADDRESSES];
    size_t count;
};

struct proxy_judge {
    void *context;
    struct outer_network *network; /* the proxy's; NULL for this process's own */
    /* It may wait for an answer, until `client_left`. It may replace an address by a name that outlasts the call. */
    bool (*allows)(void *context, struct proxy_target *target, struct withdrawal client_left);
    /* For a connection whose target cannot be told. `why` is a clause, and a constant. */
    void (*on_unreadable)(void *context, const char *why);
    /*
     * Adds all of the proxy's addresses, once it has not answered at the one that the client chose. The client would
     * have tried the others, but its own connection has succeeded. May be NULL.
     */
    void (*list_addresses)(void *context, struct proxy_addresses *ret);
};

/*
 * Serves one connection of a command's until it ends. The caller has SIGPIPE blocked, and closes `client` afterwards.
 * Safe from many threads.
 */
void proxy_relay(int client, const struct endpoint *proxy, const struct proxy_judge *judge);
