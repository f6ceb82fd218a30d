/*
 * The guard under host rules. hosts.c judges a host, asks about it and logs it. host_lookups.c answers DNS queries,
 * host_routes.c decides where a connection leads, and host_proxies.c judges what goes through the user's proxy.
 */
#pragma once

#include "policy/refusal/host_denial.h"
#include "supervisor/guard/guard.h"
#include "supervisor/net/dns_exchange.h"
#include "supervisor/net/interceptor.h"
#include "supervisor/net/proxy_relay.h"
#include "supervisor/net/stand_ins.h"

#define REFUSED_NAME_SLOTS 256

struct host_guard {
    pthread_mutex_t turn;
    bool rereads_resolver; /* no command can have changed its file */
    struct interceptor interceptor;
    struct dns_reader reader;

    pthread_mutex_t lock;     /* for the next three */
    struct number_map logged; /* the hashes of hosts with their ports */
    struct refused_name {
        uint64_t hash; /* of the name and the process */
        int64_t at;
    } refused[REFUSED_NAME_SLOTS];
    struct known_proxy {
        struct proxy_addresses addresses;
        int64_t fresh_until;
    } known_proxies[MAX_PROXIES]; /* in the order of the run's proxies */

    struct stand_ins stand_ins;
};

/* Who wants a host: a paused caller, or a process that waits for a reply from one of the supervisor's ports. */
struct host_client {
    struct caller *caller;
    const struct intercepted *intercepted;
    struct withdrawal withdrawal;
};

/* What it wants. */
struct wanted_host {
    enum op op;
    struct host host;
    const char *name;     /* the one to tell the user; NULL for a bare address */
    bool may_be_harmless; /* so its refusal is told only if the command fails */
};

/* For guard->hosts. NULL without memory. */
struct host_guard *host_guard_new(struct guard *guard);

/* The resolver's settings as they are now, for a laptop may change its network while a job runs. */
const struct resolver *hosts_resolver(const struct guard *guard, struct resolver *room);

/* The policy's ruling, with the answers so far. HOST_ASK only if a question is still due. */
struct host_ruling hosts_judge(const struct guard *guard, const struct wanted_host *wanted);

/* Judges it, and asks if that is due. A refusal is noted. */
bool hosts_admit(struct guard *guard, const struct host_client *client, const struct wanted_host *wanted);

void hosts_note_refusal(struct guard *guard, const struct host_client *client, const struct wanted_host *wanted,
                        struct host_ruling ruling);
void hosts_note_denial(struct guard *guard, const struct host_client *client, const struct denial *denial);

/* Logs a host that is reached. `proxy` may be NULL. */
void hosts_log(struct guard *guard, const struct host_client *client, const struct wanted_host *wanted,
               const struct endpoint *proxy);

/* Finds an address for a name that the command has not had looked up, and that is allowed. 0 or -errno. */
int hosts_look_up(struct guard *guard, const struct host_client *client, const char *typed, uint16_t type,
                  struct dns_addresses *ret);

/* The user's proxy that is at this host and port, or NULL. With PORT_UNKNOWN, any port will do. */
const struct proxy *hosts_find_proxy(const struct guard *guard, const struct host *host);

struct named_proxy {
    const struct proxy *proxy; /* or NULL */
    struct proxy_addresses addresses;
};

/* The user's proxy whose name leads to this address and port. It may have to look that up. 0 or -ECANCELED. */
int hosts_find_named_proxy(struct guard *guard, const struct host_client *client, const struct endpoint *endpoint,
                           struct named_proxy *ret);

void hosts_answer_query(void *guard, const struct intercepted *client, const struct buf *query, size_t limit,
                        struct buf *reply);
void hosts_serve_proxy_client(void *guard, const struct intercepted *client, int fd);
int guard_on_destination(void *guard, struct caller *caller, const struct connection *connection, struct endpoint *ret);
