#include "supervisor/net/dns_message.h"

#include <ctype.h>
#include <resolv.h>

#include "base/text.h"

/* A compression pointer to the question's name. */
#define NAME_OF_QUESTION (NS_CMPRSFLGS << 8 | NS_HFIXEDSZ)

#define V4_SUFFIX ".in-addr.arpa"
#define V6_SUFFIX "ip6.arpa"

HEADER dns_header(const void *message)
{
    HEADER header;

    memcpy(&header, message, sizeof(header));
    return header;
}

int dns_query_make(const char *name, uint16_t type, uint16_t id, uint8_t ret[DNS_MAX_QUERY])
{
    HEADER header = { .id = htons(id), .rd = 1, .qdcount = htons(1) };
    uint16_t fields[] = { htons(type), htons(ns_c_in) };
    int length = dn_comp(name, ret + NS_HFIXEDSZ, NS_MAXCDNAME, NULL, NULL);

    if (length < 0)
        return -EINVAL;
    memcpy(ret, &header, sizeof(header));
    memcpy(ret + NS_HFIXEDSZ + length, fields, sizeof(fields));
    return NS_HFIXEDSZ + length + NS_QFIXEDSZ;
}

int dns_query_parse(const uint8_t *message, size_t length, struct dns_query *ret)
{
    char name[NS_MAXDNAME];
    uint16_t fields[2];
    size_t question_end;
    int name_length;
    HEADER header;

    if (length < NS_HFIXEDSZ)
        return -EBADMSG;
    header = dns_header(message);
    if (header.qr || header.opcode != ns_o_query || ntohs(header.qdcount) != 1)
        return -EBADMSG;
    name_length = dn_skipname(message + NS_HFIXEDSZ, message + length);
    if (name_length < 0 || name_length > NS_MAXCDNAME)
        return -EBADMSG;
    question_end = NS_HFIXEDSZ + (size_t)name_length + NS_QFIXEDSZ;
    /* ns_name_ntop() refuses a compression pointer. It escapes a dot within a label, so that is no valid name. */
    if (question_end > length || ns_name_ntop(message + NS_HFIXEDSZ, name, sizeof(name)) < 0)
        return -EBADMSG;

    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    memcpy(fields, message + question_end - NS_QFIXEDSZ, sizeof(fields));
    *ret = (struct dns_query){ .message = message, .question_end = question_end, .type = ntohs(fields[0]) };
    if (ntohs(fields[1]) == ns_c_in && host_name_is_valid(name))
        copy_text(ret->name, sizeof(ret->name), name);
    return 0;
}

static bool reverse_name_to_v4(const char *name, struct ip_address *ret)
{
    size_t length = strlen(name) - strlen(V4_SUFFIX);
    char text[INET_ADDRSTRLEN];
    struct in_addr reversed;

    if (length >= sizeof(text))
        return false;
    copy_text(text, length + 1, name);
    if (inet_pton(AF_INET, text, &reversed) != 1)
        return false;
    *ret = ip_from_v4(__builtin_bswap32(ntohl(reversed.s_addr)));
    return true;
}

static bool reverse_name_to_v6(const char *name, struct ip_address *ret)
{
    struct ip_address ip = { 0 };

    for (size_t i = 2 * sizeof(ip.bytes); i-- > 0; name += 2) {
        if (!isxdigit((unsigned char)name[0]) || name[1] != '.')
            return false;
        /* The lower half of each byte comes first. */
        ip.bytes[i / 2] = (uint8_t)(ip.bytes[i / 2] >> 4 | strtoul(name, NULL, 16) << 4);
    }
    if (!text_equal(name, V6_SUFFIX))
        return false;
    *ret = ip;
    return true;
}

bool dns_name_to_address(const char *name, struct ip_address *ret)
{
    if (ends_with(name, V4_SUFFIX))
        return reverse_name_to_v4(name, ret);
    return reverse_name_to_v6(name, ret);
}

/* `header` gives the outcome and the numbers of records. */
static void start_reply(struct buf *out, const struct dns_query *query, HEADER header)
{
    HEADER asked = dns_header(query->message);

    header.id = asked.id;
    header.rd = asked.rd;
    header.qr = 1;
    header.ra = 1;
    header.qdcount = htons(1);
    buf_add(out, &header, sizeof(header));
    buf_add(out, query->message + NS_HFIXEDSZ, query->question_end - NS_HFIXEDSZ);
}

static void add_record(struct buf *out, const struct dns_query *query, uint32_t ttl, const void *data, size_t length)
{
    uint16_t fields[] = { NAME_OF_QUESTION, query->type, ns_c_in, ttl >> 16, ttl & UINT16_MAX, (uint16_t)length };

    for (size_t i = 0; i < COUNT(fields); i++)
        fields[i] = htons(fields[i]);
    buf_add(out, fields, sizeof(fields));
    buf_add(out, data, length);
}

void dns_reply_empty(struct buf *out, const struct dns_query *query, int rcode)
{
    start_reply(out, query, (HEADER){ .rcode = (unsigned)rcode });
}

void dns_reply_truncated(struct buf *out, const struct dns_query *query)
{
    start_reply(out, query, (HEADER){ .tc = 1 });
}

void dns_reply_addresses(struct buf *out, const struct dns_query *query, const struct dns_addresses *addresses)
{
    size_t length = NS_IN6ADDRSZ;

    if (query->type == ns_t_a)
        length = NS_INADDRSZ;
    start_reply(out, query, (HEADER){ .ancount = htons((uint16_t)addresses->count) });
    for (size_t i = 0; i < addresses->count; i++)
        add_record(out, query, addresses->ttl, addresses->items[i].bytes + NS_IN6ADDRSZ - length, length);
}

void dns_reply_name(struct buf *out, const struct dns_query *query, const char *name)
{
    uint8_t packed[NS_MAXCDNAME];
    int length = dn_comp(name, packed, sizeof(packed), NULL, NULL);

    if (length < 0) {
        dns_reply_empty(out, query, ns_r_servfail);
        return;
    }
    start_reply(out, query, (HEADER){ .ancount = htons(1) });
    add_record(out, query, 0, packed, (size_t)length);
}

void dns_reply_relayed(struct buf *out, const struct dns_query *query, const struct buf *message)
{
    HEADER theirs = { .rcode = ns_r_servfail };

    if (message->length >= NS_HFIXEDSZ)
        theirs = dns_header(message->data);
    /* A server's refusal may leave the question out. */
    if (theirs.qdcount == 0 || message->length < query->question_end) {
        dns_reply_empty(out, query, theirs.rcode);
        return;
    }
    /* Both questions have the same length, so the compression pointers stay right. */
    start_reply(out, query,
                (HEADER){ .tc = theirs.tc,
                          .rcode = theirs.rcode,
                          .ancount = theirs.ancount,
                          .nscount = theirs.nscount,
                          .arcount = theirs.arcount });
    buf_add(out, message->data + query->question_end, message->length - query->question_end);
}
