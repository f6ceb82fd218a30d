#include "policy/net/name_sources.h"

/* A client finds such a name with no query, so its connection shows only the address. */
static void find_proxies_on_loopback(struct name_sources *sources)
{
    for (size_t i = 0; i < sources->proxies.count; i++) {
        struct proxy *proxy = &sources->proxies.items[i];

        if (!host_name_is_loopback(proxy->name) && !strv_contains(&sources->hosts.loopback_names, proxy->name))
            continue;
        *proxy->name = '\0';
        proxy->address = ip_from_v4(INADDR_LOOPBACK);
    }
}

int name_sources_read(const struct world *world, const char *own_name, struct name_sources **ret, struct error *error)
{
    struct name_sources *sources = calloc(1, sizeof(*sources));
    int r;

    if (!sources)
        return fail_with_cause(error, -ENOMEM, "cannot set up the host rules");
    if (!host_name_normalize(own_name, sources->own_name))
        *sources->own_name = '\0';
    resolver_read(world, sources->own_name, &sources->resolver);
    proxies_from_variables(world, &sources->proxies);
    r = hosts_file_read(world, &sources->hosts);
    if (r < 0) {
        name_sources_free(sources);
        return fail_with_cause(error, r, "cannot read /etc/hosts for the host rules");
    }
    find_proxies_on_loopback(sources);
    *ret = sources;
    return 0;
}

void name_sources_free(struct name_sources *sources)
{
    if (sources)
        hosts_file_free(&sources->hosts);
    free(sources);
}
