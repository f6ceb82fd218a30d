#include "policy/net/authority.h"

#include <ctype.h>
#include <string.h>

#define MAX_PORT_DIGITS 5

bool authority_parse_host(const char *text, size_t length, struct authority *ret)
{
    struct authority host = { .name = "" };

    if (length == 0 || length >= sizeof(host.name) || memchr(text, '\0', length))
        return false;
    for (size_t i = 0; i < length; i++)
        host.name[i] = (char)tolower((unsigned char)text[i]);
    if (ip_parse(host.name, &host.address)) {
        *ret = (struct authority){ .address = host.address };
        return true;
    }
    if (host.name[length - 1] == '.')
        host.name[length - 1] = '\0';
    if (!host_name_is_valid(host.name))
        return false;
    *ret = host;
    return true;
}

/* A leading zero is refused, as some read such a number as octal. */
static bool parse_port(const char *text, size_t length, uint16_t *ret)
{
    unsigned port = 0;

    if (length == 0 || length > MAX_PORT_DIGITS || text[0] == '0')
        return false;
    for (size_t i = 0; i < length; i++) {
        if (!isdigit((unsigned char)text[i]))
            return false;
        port = port * 10 + (unsigned)(text[i] - '0');
    }
    if (port > UINT16_MAX)
        return false;
    *ret = (uint16_t)port;
    return true;
}

bool authority_parse(const char *text, size_t length, struct authority *ret)
{
    const char *end = text + length, *host = text, *host_end, *rest;
    struct authority authority;

    if (length > 0 && text[0] == '[') {
        host++;
        host_end = memchr(text, ']', length);
        if (!host_end || !memchr(host, ':', (size_t)(host_end - host)))
            return false;
        rest = host_end + 1;
    } else {
        host_end = memchr(text, ':', length);
        if (!host_end)
            host_end = end;
        rest = host_end;
    }
    if (!authority_parse_host(host, (size_t)(host_end - host), &authority))
        return false;
    if (rest < end && (*rest != ':' || !parse_port(rest + 1, (size_t)(end - rest - 1), &authority.port)))
        return false;
    *ret = authority;
    return true;
}
