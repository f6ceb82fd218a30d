/* Finds the addresses of a proxy that a variable gives by name. */
#include "base/clock.h"
#include "base/text.h"
#include "supervisor/guard/hosts.h"

/* How long they are used, so that not every connection to the proxy's port needs a look-up. */
#define FRESH_MS 30000

static void add_address(struct proxy_addresses *addresses, const struct ip_address *address)
{
    if (addresses->count < MAX_PROXY_ADDRESSES)
        addresses->items[addresses->count++] = *address;
}

static int look_up(struct guard *guard, const struct host_client *client, const char *name, struct proxy_addresses *ret)
{
    static const uint16_t types[] = { ns_t_a, ns_t_aaaa };
    const struct hosts_file *file = &guard->run->name_sources->hosts;
    struct dns_addresses found;

    ret->count = 0;
    for (size_t i = 0; i < file->count; i++)
        if (text_equal(file->items[i].name, name))
            add_address(ret, &file->items[i].address);
    if (ret->count > 0)
        return 0;
    if (client->caller)
        backend.callers->announce_wait(client->caller);
    for (size_t i = 0; i < COUNT(types); i++) {
        int r = hosts_look_up(guard, client, name, types[i], &found);

        if (r < 0)
            return r;
        for (size_t j = 0; j < found.count; j++)
            add_address(ret, &found.items[j]);
    }
    return 0;
}

/* If a look-up fails, what an earlier one has found stays. */
static int find_addresses(struct guard *guard, const struct host_client *client, size_t index,
                          struct proxy_addresses *ret)
{
    struct known_proxy *known = &guard->hosts->known_proxies[index];
    bool is_fresh;
    int r;

    pthread_mutex_lock(&guard->hosts->lock);
    *ret = known->addresses;
    is_fresh = now_ms() < known->fresh_until;
    pthread_mutex_unlock(&guard->hosts->lock);
    if (is_fresh)
        return 0;
    r = look_up(guard, client, guard->run->name_sources->proxies.items[index].name, ret);
    if (r == -ECANCELED)
        return r;
    pthread_mutex_lock(&guard->hosts->lock);
    if (ret->count > 0)
        known->addresses = *ret;
    known->fresh_until = now_ms() + FRESH_MS;
    *ret = known->addresses;
    pthread_mutex_unlock(&guard->hosts->lock);
    return 0;
}

int hosts_find_named_proxy(struct guard *guard, const struct host_client *client, const struct endpoint *endpoint,
                           struct named_proxy *ret)
{
    const struct proxies *proxies = &guard->run->name_sources->proxies;

    for (size_t i = 0; i < proxies->count; i++) {
        int r;

        if (!*proxies->items[i].name || proxies->items[i].port != endpoint->port)
            continue;
        r = find_addresses(guard, client, i, &ret->addresses);
        if (r < 0)
            return r;
        ret->proxy = &proxies->items[i];
        for (size_t j = 0; j < ret->addresses.count; j++)
            if (ip_equal(&ret->addresses.items[j], &endpoint->ip))
                return 0;
    }
    *ret = (struct named_proxy){ .proxy = NULL };
    return 0;
}
