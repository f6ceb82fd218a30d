/* The proxies that the user's variables name, such as $https_proxy. */
#pragma once

#include "policy/net/host_rules.h"
#include "policy/world.h"

#define MAX_PROXIES 16

struct proxy {
    char name[HOST_NAME_SIZE]; /* valid by host_name_is_valid(); "" if it is given by its address */
    struct ip_address address; /* then; 127.0.0.1 for `localhost` */
    uint16_t port;
    bool is_readable; /* it is spoken to in plain HTTP or SOCKS, and not inside TLS */
};

struct proxies {
    struct proxy items[MAX_PROXIES];
    size_t count;
};

/* Each host and port once. A value that is no proxy's address is passed over. */
void proxies_from_variables(const struct world *world, struct proxies *ret);
