/* A name server's reply, as the reader interprets it and as the supervisor relays it. */
#include "supervisor/net/dns_interpret.h"
#include "tests/fuzz/fuzz.h"

#define NAME "www.example.org"

static struct dns_reading interpret(uint16_t type, const char *bytes, size_t length)
{
    /* Of the exact size, so that a sanitizer sees any read past its end. */
    auto_free uint8_t *copy = malloc(LARGER(length, 1));
    struct dns_reading reading;

    require(copy);
    dns_interpret(&(struct dns_question){ type, NAME }, memcpy(copy, bytes, length), length, &reading);
    return reading;
}

static void check_addresses(uint16_t type, const struct dns_reading *reading, const char *bytes, size_t length)
{
    size_t size = type == ns_t_a ? NS_INADDRSZ : NS_IN6ADDRSZ;

    require(reading->addresses.count <= DNS_MAX_ADDRESSES && reading->addresses.ttl <= INT32_MAX);
    for (size_t i = 0; i < reading->addresses.count; i++) {
        const struct ip_address *ip = &reading->addresses.items[i];

        require(reading->rcode == ns_r_noerror && type != ns_t_txt && ip_is_v4(ip) == (type == ns_t_a));
        require(memmem(bytes, length, ip->bytes + sizeof(ip->bytes) - size, size));
    }
}

/* The supervisor does not trust the reader, so this must be safe for a malformed reply too. */
static void check_relayed(uint16_t type, const struct dns_reading *reading, const char *bytes, size_t length)
{
    auto_buf message = { 0 }, relayed = { 0 };
    uint8_t asked[DNS_MAX_QUERY];
    struct dns_query query;

    require(dns_query_parse(asked, (size_t)dns_query_make("WwW.example.ORG", type, 7, asked), &query) == 0);
    buf_add(&message, bytes, length);
    dns_reply_relayed(&relayed, &query, &message);
    require(relayed.length >= query.question_end && ntohs(dns_header(relayed.data).id) == 7);
    require(memcmp(relayed.data + NS_HFIXEDSZ, asked + NS_HFIXEDSZ, query.question_end - NS_HFIXEDSZ) == 0);
    if (reading->rcode == DNS_MALFORMED)
        return;
    require(dns_header(relayed.data).rcode == reading->rcode);
    require(relayed.length == length || dns_header(bytes).qdcount == 0);
}

void fuzz_one(const char *bytes, size_t length)
{
    static const uint16_t types[] = { ns_t_a, ns_t_aaaa, ns_t_txt };

    for (size_t i = 0; i < COUNT(types); i++) {
        struct dns_reading reading = interpret(types[i], bytes, length);

        check_addresses(types[i], &reading, bytes, length);
        check_relayed(types[i], &reading, bytes, length);
    }
}
