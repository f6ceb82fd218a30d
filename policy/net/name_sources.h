/* Where a command gets its addresses from. It is read before a session is entered, in which a command can change it. */
#pragma once

#include "base/error.h"
#include "policy/net/hosts_file.h"
#include "policy/net/proxies.h"
#include "policy/net/resolver.h"

struct name_sources {
    char own_name[HOST_NAME_SIZE]; /* the machine's, or "" */
    struct resolver resolver;
    struct hosts_file hosts;
    struct proxies proxies;
};

int name_sources_read(const struct world *world, const char *own_name, struct name_sources **ret, struct error *error);

/* It takes NULL too. */
void name_sources_free(struct name_sources *sources);
