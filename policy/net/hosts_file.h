/* The names in /etc/hosts. A client finds those without a query, so stile knows them only by their addresses. */
#pragma once

#include "base/ip.h"
#include "policy/world.h"

#define MAX_LISTED_NAMES 64

struct hosts_file {
    struct hosts_file_entry {
        struct ip_address address;
        char *name;
    } * items;
    size_t count;
    struct strv loopback_names; /* those of 127.0.0.1 and ::1, which are not among the items */
};

/* Block lists send thousands of names to this machine, so a rule for one of them must not count for its address. */
int hosts_file_read(const struct world *world, struct hosts_file *ret);
void hosts_file_free(struct hosts_file *hosts);

/* The names of an address, ended by NULL. Returns how many there are. */
size_t hosts_file_find(const struct hosts_file *hosts, const struct ip_address *address,
                       const char *ret[MAX_LISTED_NAMES + 1]);
