/* Answers a command's DNS queries. Only a name that is allowed is ever sent to a name server. */
#include <signal.h>

#include "base/clock.h"
#include "base/debug.h"
#include "base/text.h"
#include "supervisor/guard/hosts.h"

/* A client asks again by itself, and tries its other servers. */
#define QUERY_SECONDS 10
/* For each server of a look-up that is stile's own. */
#define LATE_QUERY_SECONDS 3
#define LATE_ROUNDS 2

/* For so long, a process's further queries count as part of a look-up that was refused. */
#define SAME_LOOKUP_MS 2000
#define OWN_ANSWER_TTL 5

struct lookup {
    struct guard *guard;
    struct host_client client;
    struct dns_query query;
    bool is_system_server; /* the one that the client has asked */
    struct buf *reply;
};

static bool asks_for_address(const struct dns_query *query)
{
    return query->type == ns_t_a || query->type == ns_t_aaaa;
}

static bool process_has_ended(void *context)
{
    const struct intercepted *client = context;

    return kill(client->pid, 0) < 0 && errno == ESRCH;
}

/* Returns whether that process was refused the name just now. With `notes`, it has been from here on. */
static bool was_just_refused(const struct lookup *lookup, const char *name, bool notes)
{
    struct host_guard *hosts = lookup->guard->hosts;
    uint64_t hash = hash_bytes((uint64_t)lookup->client.intercepted->pid, name, strlen(name));
    struct refused_name *slot = &hosts->refused[hash % REFUSED_NAME_SLOTS];
    int64_t now = now_ms();
    bool was_refused;

    pthread_mutex_lock(&hosts->lock);
    was_refused = slot->hash == hash && now - slot->at < SAME_LOOKUP_MS;
    if (notes)
        *slot = (struct refused_name){ .hash = hash, .at = now };
    pthread_mutex_unlock(&hosts->lock);
    return was_refused;
}

/* After a refusal of example.com a client tries example.com.corp.test, which *.corp.test would let out. */
static bool continues_refused_lookup(const struct lookup *lookup, const struct name_readings *readings)
{
    for (const char *const *name = readings->names + 1; *name; name++)
        if (strchr(*name, '.') && was_just_refused(lookup, *name, false))
            return true;
    return false;
}

/* It is not withdrawn when the process ends, as a child may have the socket. */
static bool exchange(const struct lookup *lookup, struct dns_answer *ret)
{
    const struct dns_request request = { .server = lookup->client.intercepted->server,
                                         .network = run_outer_network(lookup->guard->run),
                                         .name = lookup->query.name,
                                         .type = lookup->query.type,
                                         .limit.deadline = deadline_in(QUERY_SECONDS) };
    int r = dns_exchange(&lookup->guard->hosts->reader, &request, ret);

    log_debug("look-up of %s, type %u: %s", request.name, request.type, r < 0 ? strerror(-r) : "answered");
    if (r < 0)
        dns_reply_empty(lookup->reply, &lookup->query, ns_r_servfail);
    return r >= 0;
}

static struct resolved_name meaning_of_query(const struct dns_query *query)
{
    struct resolved_name meaning = { .is_ipv6 = query->type == ns_t_aaaa };

    copy_text(meaning.name, sizeof(meaning.name), query->name);
    return meaning;
}

static void relay(const struct lookup *lookup)
{
    struct resolved_name meaning = meaning_of_query(&lookup->query);
    auto_dns_answer answer = { 0 };

    if (!exchange(lookup, &answer))
        return;
    for (size_t i = 0; lookup->is_system_server && i < answer.addresses.count; i++) {
        meaning.address = answer.addresses.items[i];
        seen_name_note(&lookup->guard->hosts->stand_ins, &meaning);
    }
    dns_reply_relayed(lookup->reply, &lookup->query, &answer.message);
}

/* Puts a stand-in in place of each of the addresses. */
static void reply_with_stand_ins(const struct lookup *lookup, struct dns_addresses *addresses, bool is_looked_up)
{
    struct resolved_name meaning = meaning_of_query(&lookup->query);

    meaning.is_looked_up = is_looked_up;
    for (size_t i = 0; i < addresses->count; i++) {
        meaning.address = addresses->items[i];
        if (stand_in_make(&lookup->guard->hosts->stand_ins, &meaning, &addresses->items[i]) < 0) {
            dns_reply_empty(lookup->reply, &lookup->query, ns_r_servfail);
            return;
        }
    }
    dns_reply_addresses(lookup->reply, &lookup->query, addresses);
}

static void answer_with_stand_ins(const struct lookup *lookup)
{
    auto_dns_answer answer = { 0 };

    if (!exchange(lookup, &answer))
        return;
    if (answer.rcode != ns_r_noerror)
        dns_reply_empty(lookup->reply, &lookup->query, answer.rcode);
    else
        reply_with_stand_ins(lookup, &answer.addresses, true);
}

/* The command may run another name server itself, so only the system's say which addresses a name stands for. */
static void answer_allowed(const struct lookup *lookup, bool needs_name)
{
    if (asks_for_address(&lookup->query) && needs_name && lookup->is_system_server)
        answer_with_stand_ins(lookup);
    else
        relay(lookup);
}

static void answer_for_loopback(const struct lookup *lookup)
{
    struct dns_addresses own = { .count = 1, .ttl = OWN_ANSWER_TTL };

    ip_parse(lookup->query.type == ns_t_a ? "127.0.0.1" : "::1", &own.items[0]);
    if (asks_for_address(&lookup->query))
        dns_reply_addresses(lookup->reply, &lookup->query, &own);
    else
        dns_reply_empty(lookup->reply, &lookup->query, ns_r_noerror);
}

/* Programs look up their peers' names for their logs, so one that is not allowed is no denial. */
static void answer_reverse(const struct lookup *lookup, const struct ip_address *address, const char *const *names)
{
    const struct policy *policy = &lookup->guard->run->setup->policy;
    const struct host by_name = { .names = names, .port = PORT_UNKNOWN };
    const struct host by_address = { .names = names, .address = address, .port = PORT_UNKNOWN };
    struct resolved_name meaning;

    if (stand_in_find(&lookup->guard->hosts->stand_ins, address, &meaning))
        dns_reply_name(lookup->reply, &lookup->query, meaning.name);
    else if (policy_judge_host(policy, &by_name).verdict == HOST_ALLOW ||
             (!ip_is_loopback(address) && policy_judge_host(policy, &by_address).verdict == HOST_ALLOW))
        relay(lookup);
    else
        dns_reply_empty(lookup->reply, &lookup->query, ns_r_nxdomain);
}

static bool is_own_name(const struct lookup *lookup, const struct name_readings *readings)
{
    return words_contain((char *const *)readings->names, lookup->guard->run->name_sources->own_name);
}

/* A search for `wiki` may pass wiki.a.test on its way to wiki.b.test. */
static bool precedes_allowed_name(const struct lookup *lookup, const struct resolver *resolver,
                                  const struct name_readings *readings)
{
    auto_strv queries = { 0 };
    bool is_past = false;

    if (readings->shortest == readings->names[0])
        return false;
    resolver_list_queries(resolver, readings->shortest, &queries);
    for (size_t i = 0; i < queries.count; i++) {
        const struct wanted_host later = { .host = { .names = (const char *[]){ queries.items[i], NULL },
                                                     .port = PORT_UNKNOWN } };

        if (is_past && hosts_judge(lookup->guard, &later).cause == HOST_ALLOWED_BY_RULE)
            return true;
        is_past |= text_equal(queries.items[i], readings->names[0]);
    }
    return false;
}

/* NXDOMAIN is the one failure that clients do not retry. */
static void refuse(const struct lookup *lookup, const struct wanted_host *wanted, struct host_ruling ruling)
{
    const char *name = wanted->name;

    if (wanted->may_be_harmless)
        name = lookup->query.name;
    if (!was_just_refused(lookup, name, true))
        hosts_note_refusal(lookup->guard, &lookup->client, wanted, ruling);
    dns_reply_empty(lookup->reply, &lookup->query, ns_r_nxdomain);
}

/* No client waits long for a reply. So the question comes when it connects, and the real look-up after that. */
static void answer_undecided(const struct lookup *lookup, const struct wanted_host *wanted)
{
    if (asks_for_address(&lookup->query))
        reply_with_stand_ins(lookup, &(struct dns_addresses){ .count = 1, .ttl = OWN_ANSWER_TTL }, false);
    else if (hosts_admit(lookup->guard, &lookup->client, wanted))
        relay(lookup);
    else
        dns_reply_empty(lookup->reply, &lookup->query, ns_r_nxdomain);
}

static void answer_name(const struct lookup *lookup, const struct resolver *resolver,
                        const struct name_readings *readings)
{
    struct wanted_host wanted = { .op = OP_LOOKUP,
                                  .host = { .names = readings->names, .port = PORT_UNKNOWN },
                                  .name = resolver_typed_name(resolver, readings) };
    struct host_ruling ruling = hosts_judge(lookup->guard, &wanted);
    const struct proxy *proxy = hosts_find_proxy(lookup->guard, &wanted.host);
    bool is_denied = ruling.cause == HOST_DENIED_BY_RULE;

    wanted.may_be_harmless = ruling.verdict == HOST_DENY && precedes_allowed_name(lookup, resolver, readings);
    if (!is_denied && proxy && (proxy->is_trusted || ruling.verdict == HOST_ALLOW))
        answer_allowed(lookup, true);
    else if (!is_denied && ruling.verdict != HOST_ALLOW && is_own_name(lookup, readings))
        answer_allowed(lookup, false);
    else if (continues_refused_lookup(lookup, readings))
        dns_reply_empty(lookup->reply, &lookup->query, ns_r_nxdomain);
    else if (ruling.verdict == HOST_DENY)
        refuse(lookup, &wanted, ruling);
    else if (ruling.verdict == HOST_ASK)
        answer_undecided(lookup, &wanted);
    else
        answer_allowed(lookup, policy_needs_name(&lookup->guard->run->setup->policy, readings->names));
}

static void answer(struct lookup *lookup)
{
    const struct dns_query *query = &lookup->query;
    struct resolver room;
    const struct resolver *resolver = hosts_resolver(lookup->guard, &room);
    struct name_readings readings;
    struct ip_address address;

    lookup->is_system_server = resolver_has_server(resolver, &lookup->client.intercepted->server.ip);
    resolver_read_name(resolver, query->name, &readings);
    /* An HTTPS record would give addresses that no name is known for. */
    if (query->type == DNS_TYPE_HTTPS || query->type == DNS_TYPE_SVCB)
        dns_reply_empty(lookup->reply, query, ns_r_noerror);
    else if (!*query->name)
        dns_reply_empty(lookup->reply, query, ns_r_nxdomain);
    else if (host_name_is_loopback(query->name))
        answer_for_loopback(lookup);
    else if (query->type == ns_t_ptr && dns_name_to_address(query->name, &address))
        answer_reverse(lookup, &address, readings.names);
    else
        answer_name(lookup, resolver, &readings);
}

void hosts_answer_query(void *guard, const struct intercepted *client, const struct buf *query, size_t limit,
                        struct buf *reply)
{
    struct lookup lookup = { .guard = guard,
                             .client = { .intercepted = client, .withdrawal = { process_has_ended, (void *)client } },
                             .reply = reply };

    if (dns_query_parse((const uint8_t *)query->data, query->length, &lookup.query) < 0)
        return;
    answer(&lookup);
    if (reply->length <= limit)
        return;
    buf_cut(reply, 0);
    dns_reply_truncated(reply, &lookup.query);
}

static int ask_any_server(struct guard *guard, const struct resolver *resolver, struct dns_request *request,
                          struct dns_addresses *ret)
{
    int r = -ETIMEDOUT;

    for (size_t i = 0; i < LATE_ROUNDS * resolver->server_count && r != -ECANCELED; i++) {
        auto_dns_answer answer = { 0 };

        request->server = resolver->servers[i % resolver->server_count];
        request->limit.deadline = deadline_in(LATE_QUERY_SECONDS);
        r = dns_exchange(&guard->hosts->reader, request, &answer);
        if (r >= 0 && (answer.rcode == ns_r_noerror || answer.rcode == ns_r_nxdomain)) {
            *ret = answer.addresses;
            return 0;
        }
    }
    return r < 0 ? r : -EAGAIN;
}

int hosts_look_up(struct guard *guard, const struct host_client *client, const char *typed, uint16_t type,
                  struct dns_addresses *ret)
{
    struct resolver room;
    const struct resolver *resolver = hosts_resolver(guard, &room);
    struct dns_request request = { .network = run_outer_network(guard->run),
                                   .type = type,
                                   .limit.withdrawal = client->withdrawal };
    struct name_readings readings;
    auto_strv names = { 0 };
    int r = resolver_list_queries(resolver, typed, &names);

    ret->count = 0;
    for (size_t i = 0; r == 0 && !ret->count && i < names.count; i++) {
        const struct wanted_host wanted = { .host = { .names = readings.names, .port = PORT_UNKNOWN } };
        const struct proxy *proxy;
        struct host_ruling ruling;

        if (!host_name_is_valid(names.items[i]))
            continue;
        resolver_read_name(resolver, names.items[i], &readings);
        request.name = names.items[i];
        ruling = hosts_judge(guard, &wanted);
        proxy = hosts_find_proxy(guard, &wanted.host);
        if (ruling.verdict == HOST_ALLOW || (proxy && proxy->is_trusted && ruling.cause != HOST_DENIED_BY_RULE))
            r = ask_any_server(guard, resolver, &request, ret);
    }
    return r;
}
