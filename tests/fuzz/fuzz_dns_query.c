/* A command's DNS query, which the supervisor parses, and each kind of reply to it. */
#include <strings.h>

#include "supervisor/net/dns_interpret.h"
#include "tests/fuzz/fuzz.h"

/* Empties `reply`. */
static struct dns_reading read_back(const struct dns_query *query, struct buf *reply)
{
    struct dns_question question = { .type = query->type };
    HEADER asked = dns_header(query->message), header = dns_header(reply->data);
    struct dns_reading reading;

    require(header.id == asked.id && header.rd == asked.rd && header.qr && header.ra);
    require(reply->length >= query->question_end && reply->length <= NS_PACKETSZ);
    require(memcmp(reply->data + NS_HFIXEDSZ, query->message + NS_HFIXEDSZ, query->question_end - NS_HFIXEDSZ) == 0);
    copy_text(question.name, sizeof(question.name), query->name);
    dns_interpret(&question, (uint8_t *)reply->data, reply->length, &reading);
    require(!*query->name || reading.rcode == header.rcode);
    buf_cut(reply, 0);
    return reading;
}

static void check_addresses(const struct dns_query *query)
{
    struct dns_addresses given = { .count = DNS_MAX_ADDRESSES, .ttl = 0x01020304 }, found;
    auto_buf reply = { 0 };

    for (size_t i = 0; i < given.count; i++) {
        given.items[i] = ip_from_v4((uint32_t)i);
        given.items[i].bytes[0] = query->type == ns_t_aaaa;
    }
    dns_reply_addresses(&reply, query, &given);
    found = read_back(query, &reply).addresses;
    if (!*query->name)
        return;
    require(found.count == given.count && found.ttl == given.ttl);
    require(memcmp(found.items, given.items, sizeof(given.items)) == 0);
}

/* The name that is judged must be the one that was asked for, and the one that goes out. */
static void check_name(const struct dns_query *query)
{
    uint8_t made[DNS_MAX_QUERY];

    require(host_name_is_valid(query->name));
    require(dns_query_make(query->name, query->type, 0, made) == (int)query->question_end);
    require(strcasecmp((const char *)made + NS_HFIXEDSZ, (const char *)query->message + NS_HFIXEDSZ) == 0);
}

void fuzz_one(const char *bytes, size_t length)
{
    /* Of the exact size, so that a sanitizer sees any read past its end. */
    auto_free uint8_t *copy = malloc(LARGER(length, 1));
    auto_buf reply = { 0 };
    struct dns_query query;
    struct ip_address ip;

    require(copy);
    if (dns_query_parse(memcpy(copy, bytes, length), length, &query) < 0)
        return;
    require(query.question_end <= length);
    if (*query.name)
        check_name(&query);
    require(!dns_name_to_address(query.name, &ip) || ends_with(query.name, ".arpa"));
    if (query.type == ns_t_a || query.type == ns_t_aaaa)
        check_addresses(&query);

    dns_reply_empty(&reply, &query, ns_r_nxdomain);
    read_back(&query, &reply);
    dns_reply_truncated(&reply, &query);
    read_back(&query, &reply);
    if (query.type != ns_t_ptr)
        return;
    dns_reply_name(&reply, &query, "example.org");
    read_back(&query, &reply);
}
