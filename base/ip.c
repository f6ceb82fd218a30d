#include "base/ip.h"

#include <stdio.h>
#include <string.h>

#define V4_AT 12

struct ip_address ip_from_v4(uint32_t number)
{
    struct ip_address ip = { .bytes = { [10] = 0xFF, [11] = 0xFF } };
    uint32_t ordered = htonl(number);

    memcpy(ip.bytes + V4_AT, &ordered, sizeof(ordered));
    return ip;
}

uint32_t ip_to_v4(const struct ip_address *ip)
{
    uint32_t ordered;

    memcpy(&ordered, ip->bytes + V4_AT, sizeof(ordered));
    return ntohl(ordered);
}

bool ip_parse(const char *text, struct ip_address *ret)
{
    struct ip_address ip = ip_from_v4(0);

    if (inet_pton(AF_INET, text, ip.bytes + V4_AT) != 1 && inet_pton(AF_INET6, text, ip.bytes) != 1)
        return false;
    *ret = ip;
    return true;
}

bool ip_equal(const struct ip_address *a, const struct ip_address *b)
{
    return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

bool ip_is_v4(const struct ip_address *ip)
{
    struct ip_address any = ip_from_v4(0);

    return memcmp(ip->bytes, any.bytes, V4_AT) == 0;
}

bool ip_has_prefix(const struct ip_address *ip, const struct ip_address *prefix, unsigned bits)
{
    unsigned whole = bits / 8, rest = bits % 8;

    if (memcmp(ip->bytes, prefix->bytes, whole) != 0)
        return false;
    return rest == 0 || (ip->bytes[whole] ^ prefix->bytes[whole]) >> (8 - rest) == 0;
}

struct ip_address ip_or_loopback(const struct ip_address *ip)
{
    static const struct ip_address unspecified;

    if (ip_is_v4(ip) && ip_to_v4(ip) == INADDR_ANY)
        return ip_from_v4(INADDR_LOOPBACK);
    if (ip_equal(ip, &unspecified))
        return (struct ip_address){ .bytes[15] = 1 };
    return *ip;
}

bool ip_is_loopback(const struct ip_address *ip)
{
    static const struct ip_address unspecified;

    if (ip_is_v4(ip))
        return ip->bytes[V4_AT] == 127 || ip_to_v4(ip) == 0;
    return ip_has_prefix(ip, &unspecified, 127);
}

bool ip_is_link_local(const struct ip_address *ip)
{
    if (ip_is_v4(ip))
        return ip->bytes[V4_AT] == 169 && ip->bytes[V4_AT + 1] == 254;
    return ip->bytes[0] == 0xFE && (ip->bytes[1] & 0xC0) == 0x80;
}

struct ip_text ip_format(const struct ip_address *ip)
{
    struct ip_text result = { "" };

    if (ip_is_v4(ip))
        inet_ntop(AF_INET, ip->bytes + V4_AT, result.text, sizeof(result.text));
    else
        inet_ntop(AF_INET6, ip->bytes, result.text, sizeof(result.text));
    return result;
}

struct ip_text endpoint_format(const struct endpoint *endpoint)
{
    struct ip_text ip = ip_format(&endpoint->ip), result;

    if (ip_is_v4(&endpoint->ip))
        snprintf(result.text, sizeof(result.text), "%.45s:%u", ip.text, endpoint->port);
    else
        snprintf(result.text, sizeof(result.text), "[%.45s]:%u", ip.text, endpoint->port);
    return result;
}

bool endpoint_equal(const struct endpoint *a, const struct endpoint *b)
{
    return a->port == b->port && ip_equal(&a->ip, &b->ip);
}

bool endpoint_from_socket_address(const struct sockaddr_storage *address, struct endpoint *ret)
{
    const struct sockaddr_in *v4 = (const struct sockaddr_in *)address;
    const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)address;

    if (address->ss_family == AF_INET) {
        *ret = (struct endpoint){ .ip = ip_from_v4(ntohl(v4->sin_addr.s_addr)), .port = ntohs(v4->sin_port) };
        return true;
    }
    if (address->ss_family != AF_INET6)
        return false;
    *ret = (struct endpoint){ .port = ntohs(v6->sin6_port), .scope = v6->sin6_scope_id };
    memcpy(ret->ip.bytes, &v6->sin6_addr, sizeof(ret->ip.bytes));
    return true;
}

socklen_t endpoint_to_socket_address(const struct endpoint *endpoint, int family, struct sockaddr_storage *ret)
{
    struct sockaddr_in *v4 = (struct sockaddr_in *)ret;
    struct sockaddr_in6 *v6 = (struct sockaddr_in6 *)ret;

    memset(ret, 0, sizeof(*ret));
    if (family != AF_INET6 && ip_is_v4(&endpoint->ip)) {
        v4->sin_family = AF_INET;
        v4->sin_port = htons(endpoint->port);
        v4->sin_addr.s_addr = htonl(ip_to_v4(&endpoint->ip));
        return sizeof(*v4);
    }
    if (family == AF_INET)
        return 0;
    v6->sin6_family = AF_INET6;
    v6->sin6_port = htons(endpoint->port);
    v6->sin6_scope_id = endpoint->scope;
    memcpy(&v6->sin6_addr, endpoint->ip.bytes, sizeof(endpoint->ip.bytes));
    return sizeof(*v6);
}
