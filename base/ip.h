/* Internet addresses of both families in one type. */
#pragma once

#include <arpa/inet.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

/* Of the loopback device, on Linux. */
#define LOOPBACK_INDEX 1

/* An IPv4 address is held in its mapped form, ::ffff:1.2.3.4, so each address has one spelling. */
struct ip_address {
    uint8_t bytes[16];
};

struct endpoint {
    struct ip_address ip;
    uint16_t port;
    uint32_t scope; /* the device of a link-local IPv6 address */
};

struct ip_text {
    char text[INET6_ADDRSTRLEN + sizeof("[]:65535")];
};

/* `number` is in the processor's byte order. */
struct ip_address ip_from_v4(uint32_t number);
uint32_t ip_to_v4(const struct ip_address *ip);

/* Takes what inet_pton() takes, of either family. */
bool ip_parse(const char *text, struct ip_address *ret);

bool ip_equal(const struct ip_address *a, const struct ip_address *b);
bool ip_is_v4(const struct ip_address *ip);

/* Whether the first `bits` of 128 agree. An IPv4 mask has 96 more than it is written with. */
bool ip_has_prefix(const struct ip_address *ip, const struct ip_address *prefix, unsigned bits);

/* 127.0.0.1 for 0.0.0.0, ::1 for ::, and any other as it is. */
struct ip_address ip_or_loopback(const struct ip_address *ip);

/* The unspecified address counts too, as the kernel takes it for this machine's own. */
bool ip_is_loopback(const struct ip_address *ip);
bool ip_is_link_local(const struct ip_address *ip);

/* Services there, such as a cloud's metadata, trust whoever can reach them. */
static inline bool ip_is_nearby(const struct ip_address *ip)
{
    return ip_is_loopback(ip) || ip_is_link_local(ip);
}

/* "1.2.3.4" or "::1". */
struct ip_text ip_format(const struct ip_address *ip);

/* "1.2.3.4:80" or "[::1]:80". */
struct ip_text endpoint_format(const struct endpoint *endpoint);

/* The scope does not count. */
bool endpoint_equal(const struct endpoint *a, const struct endpoint *b);

/* False unless the address is of an internet family. */
bool endpoint_from_socket_address(const struct sockaddr_storage *address, struct endpoint *ret);

/* With AF_UNSPEC, the family is the endpoint's own. Returns the length, or 0 if the family cannot hold it. */
socklen_t endpoint_to_socket_address(const struct endpoint *endpoint, int family, struct sockaddr_storage *ret);
