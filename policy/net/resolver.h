/* What /etc/resolv.conf says: whom the system asks for names, and which domains it appends to them. */
#pragma once

#include "policy/net/host_rules.h"
#include "policy/world.h"

#define RESOLVER_FILE "/etc/resolv.conf"
#define MAX_NAME_SERVERS 8
#define MAX_SEARCH_DOMAINS 32

struct resolver {
    struct endpoint servers[MAX_NAME_SERVERS];
    size_t server_count; /* at least one */
    char domains[MAX_SEARCH_DOMAINS][HOST_NAME_SIZE];
    size_t domain_count;
    unsigned least_dots; /* a name with fewer is first tried with the domains */
};

/* A name as a query has it, and as it may have been typed before a search domain was appended. */
struct name_readings {
    const char *names[MAX_SEARCH_DOMAINS + 2]; /* the query's first, and ended by NULL; they point into `room` */
    const char *shortest;
    char room[MAX_SEARCH_DOMAINS + 1][HOST_NAME_SIZE];
};

/* Without the file it has the C library's defaults, which take the search domain from the machine's `own_name`. */
void resolver_read(const struct world *world, const char *own_name, struct resolver *ret);

bool resolver_has_server(const struct resolver *resolver, const struct ip_address *ip);

void resolver_read_name(const struct resolver *resolver, const char *name, struct name_readings *ret);

/* The reading that the user is told of. */
const char *resolver_typed_name(const struct resolver *resolver, const struct name_readings *readings);

/* The names that a search for `typed` asks for, in their order. */
int resolver_list_queries(const struct resolver *resolver, const char *typed, struct strv *ret);

/* Puts a name into lower case and drops a dot at its end. False unless it is then valid. */
bool host_name_normalize(const char *text, char ret[HOST_NAME_SIZE]);

/* Whether it is localhost, or a name below that. */
bool host_name_is_loopback(const char *name);
