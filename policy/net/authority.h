/* Reads the host and port of a URL. It takes only what no other reader could take for another host. */
#pragma once

#include "policy/net/host_rules.h"

struct authority {
    char name[HOST_NAME_SIZE]; /* valid by host_name_is_valid(); "" for an address */
    struct ip_address address;
    uint16_t port; /* 0 if none is given */
};

/* A name in any case and with or without a dot at its end, or an address with no brackets. */
bool authority_parse_host(const char *text, size_t length, struct authority *ret);

/* HOST or HOST:PORT, with an IPv6 address in brackets. */
bool authority_parse(const char *text, size_t length, struct authority *ret);
