#include "policy/net/proxies.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "policy/net/authority.h"
#include "policy/secrets/env_files.h"

/* Each is also read in upper case. */
static const char *const variables[] = {
    "https_proxy",      "http_proxy",       "all_proxy",       "ftp_proxy", "npm_config_https_proxy",
    "npm_config_proxy", "yarn_https_proxy", "yarn_http_proxy", "pip_proxy", "cargo_http_proxy",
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

static void add_proxy(struct proxies *proxies, const struct proxy *proxy)
{
    for (size_t i = 0; i < proxies->count; i++) {
        struct proxy *known = &proxies->items[i];

        if (known->port != proxy->port || !text_equal(known->name, proxy->name) ||
            !ip_equal(&known->address, &proxy->address))
            continue;
        known->is_readable |= proxy->is_readable;
        known->is_trusted |= proxy->is_trusted;
        return;
    }
    if (proxies->count < MAX_PROXIES)
        proxies->items[proxies->count++] = *proxy;
}

/* Passes over a user's name and password, and a path. */
static bool parse_host(const char *text, struct authority *ret)
{
    const char *end = text + strcspn(text, "/?#");

    for (const char *at = text; at < end; at++)
        if (*at == '@')
            text = at + 1;
    return authority_parse(text, (size_t)(end - text), ret);
}

static void add_variable(struct proxies *proxies, const struct world *world, const char *name)
{
    const char *url = text_or(world->variable(name), "");
    const struct scheme *scheme = take_scheme(&url);
    struct authority host;
    struct proxy proxy;

    if (!scheme || !parse_host(url, &host))
        return;
    proxy = (struct proxy){
        .address = host.address,
        .port = host.port,
        .is_readable = scheme->is_readable,
        .is_trusted = trusted_variable(world, name) != NULL,
    };
    if (text_equal(host.name, "localhost"))
        proxy.address = ip_from_v4(INADDR_LOOPBACK);
    else
        copy_text(proxy.name, sizeof(proxy.name), host.name);
    if (host.port) {
        add_proxy(proxies, &proxy);
        return;
    }
    for (size_t i = 0; i < COUNT(scheme->ports) && scheme->ports[i]; i++) {
        proxy.port = scheme->ports[i];
        add_proxy(proxies, &proxy);
    }
}

/* So that those which a command could have named never crowd out the user's own. */
_Static_assert(MAX_PROXIES >= COUNT(variables) * 2 * COUNT(schemes[0].ports), "each case of each variable has room");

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
