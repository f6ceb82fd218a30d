#include "policy/net/proxies.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "policy/net/authority.h"

/* Each is also read in upper case. The common ones come first, as the list of proxies has a limit. */
static const char *const variables[] = {
    "https_proxy",
    "http_proxy",
    "all_proxy",
    "ftp_proxy",
    "npm_config_https_proxy",
    "npm_config_proxy",
    "yarn_https_proxy",
    "yarn_http_proxy",
    "pip_proxy",
    "cargo_http_proxy",
    "grpc_proxy",
};

static const struct scheme {
    const char *prefix;
    bool is_readable;
    uint16_t ports[2]; /* what clients take if none is given */
} schemes[] = {
    { .prefix = "http://", .is_readable = true, .ports = { 80, 1080 } },
    { .prefix = "socks5h://", .is_readable = true, .ports = { 1080 } },
    { .prefix = "socks5://", .is_readable = true, .ports = { 1080 } },
    { .prefix = "socks://", .is_readable = true, .ports = { 1080 } },
    { .prefix = "socks4a://", .ports = { 1080 } },
    { .prefix = "socks4://", .ports = { 1080 } },
    { .prefix = "https://", .ports = { 443 } },
};

/* Moves `*url` past its scheme. NULL for an unknown one. */
static const struct scheme *take_scheme(const char **url)
{
    if (!strstr(*url, "://"))
        return &schemes[0];
    for (size_t i = 0; i < COUNT(schemes); i++) {
        size_t length = strlen(schemes[i].prefix);

        if (strncasecmp(*url, schemes[i].prefix, length) == 0) {
            *url += length;
            return &schemes[i];
        }
    }
    return NULL;
}

static void add_proxy(struct proxies *proxies, const struct authority *host, uint16_t port, bool is_readable)
{
    struct proxy proxy = { .address = host->address, .port = port, .is_readable = is_readable };

    if (text_equal(host->name, "localhost"))
        proxy.address = ip_from_v4(INADDR_LOOPBACK);
    else
        copy_text(proxy.name, sizeof(proxy.name), host->name);
    for (size_t i = 0; i < proxies->count; i++) {
        struct proxy *known = &proxies->items[i];

        if (known->port == port && text_equal(known->name, proxy.name) && ip_equal(&known->address, &proxy.address)) {
            known->is_readable |= is_readable;
            return;
        }
    }
    if (proxies->count < MAX_PROXIES)
        proxies->items[proxies->count++] = proxy;
}

static void add_url(struct proxies *proxies, const char *url)
{
    const struct scheme *scheme = take_scheme(&url);
    const char *end = url + strcspn(url, "/?#");
    struct authority host;

    for (const char *at = url; at < end; at++)
        if (*at == '@')
            url = at + 1;
    if (!scheme || !authority_parse(url, (size_t)(end - url), &host))
        return;
    if (host.port) {
        add_proxy(proxies, &host, host.port, scheme->is_readable);
        return;
    }
    for (size_t i = 0; i < COUNT(scheme->ports) && scheme->ports[i]; i++)
        add_proxy(proxies, &host, scheme->ports[i], scheme->is_readable);
}

/* A proxy needs no allow rule, so one that a sandboxed command could have named does not count. */
static void add_variable(struct proxies *proxies, const struct world *world, const char *name)
{
    const char *url = world->variable(name);

    if (url && !strv_contains(&world->untrusted, name))
        add_url(proxies, url);
}

void proxies_from_variables(const struct world *world, struct proxies *ret)
{
    ret->count = 0;
    for (size_t i = 0; i < COUNT(variables); i++) {
        char upper[32] = "";

        for (size_t at = 0; variables[i][at] && at < sizeof(upper) - 1; at++)
            upper[at] = (char)toupper((unsigned char)variables[i][at]);
        add_variable(ret, world, variables[i]);
        add_variable(ret, world, upper);
    }
}
