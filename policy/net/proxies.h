/* The proxies that the user's variables name, such as $https_proxy. */
#pragma once

#include "policy/net/host_rules.h"
#include "policy/world.h"

#define MAX_PROXIES 44

struct proxy {
    char name[HOST_NAME_SIZE]; /* valid by host_name_is_valid(); "" if it is given by its address */
    struct ip_address address; /* then; 127.0.0.1 for `localhost` */
    uint16_t port;
    bool is_readable; /* it is spoken to in plain HTTP or SOCKS5, and not inside TLS */
    bool is_trusted;  /* if not, a sandboxed command could have named it, so it needs an allow rule like any host */
};

struct proxies {
    struct proxy items[MAX_PROXIES];
    size_t count;
};

/* Each host and port once. A value that is no proxy's address is passed over. */
void proxies_from_variables(const struct world *world, struct proxies *ret);
