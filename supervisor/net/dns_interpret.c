#include "supervisor/net/dns_interpret.h"

#include <resolv.h>
#include <strings.h>

/* A name can take thousands of compression pointers to expand, so these bound the work. Later records are ignored. */
#define MAX_RECORDS 128
#define MAX_CNAMES 16

/* Leaves the question and the first whole answers, since ns_initparse() takes nothing with a broken or a spare end. */
static int open_answers(uint8_t *reply, size_t length, ns_msg *ret)
{
    HEADER header = dns_header(reply);
    int records = ntohs(header.ancount) + ntohs(header.nscount) + ntohs(header.arcount);
    const uint8_t *end = reply + length, *at = reply + NS_HFIXEDSZ;
    int size = ns_skiprr(at, end, ns_s_qd, 1);
    int kept = 0;

    if (size < 0)
        return -EBADMSG;
    at += size;
    if (!header.tc && ns_skiprr(at, end, ns_s_an, records) < 0)
        return -EBADMSG;
    for (; kept < SMALLER(ntohs(header.ancount), MAX_RECORDS); kept++) {
        size = ns_skiprr(at, end, ns_s_an, 1);
        if (size < 0)
            break;
        at += size;
    }

    header.ancount = htons((uint16_t)kept);
    header.nscount = 0;
    header.arcount = 0;
    memcpy(reply, &header, sizeof(header));
    if (ns_initparse(reply, (int)(at - reply), ret) < 0)
        return -EBADMSG;
    return 0;
}

static bool repeats_question(ns_msg *message, const struct dns_question *question)
{
    ns_rr record;
    char plain[NS_MAXDNAME];

    if (ns_parserr(message, ns_s_qd, 0, &record) < 0)
        return false;
    /* This refuses a compressed name, whose length would differ from that in the client's question. */
    if (ns_name_ntop(ns_msg_base(*message) + NS_HFIXEDSZ, plain, sizeof(plain)) < 0)
        return false;
    return record.type == question->type && record.rr_class == ns_c_in && strcasecmp(plain, question->name) == 0;
}

static void limit_ttl(struct dns_addresses *addresses, const ns_rr *record)
{
    /* RFC 2181 takes one with the top bit set for zero. */
    if (record->ttl > INT32_MAX)
        addresses->ttl = 0;
    addresses->ttl = SMALLER(addresses->ttl, record->ttl);
}

/* Returns 1 with the next answer of this owner and type from `*index` on, or 0 if there is none. */
static int next_record(ns_msg *message, const char *owner, uint16_t type, int *index, ns_rr *ret)
{
    while (*index < ns_msg_count(*message, ns_s_an)) {
        if (ns_parserr(message, ns_s_an, (*index)++, ret) < 0)
            return -EBADMSG;
        if (ret->type == type && ret->rr_class == ns_c_in && strcasecmp(ret->name, owner) == 0)
            return 1;
    }
    return 0;
}

/* Replaces `name` by the end of its chain. */
static int follow_cnames(ns_msg *message, char name[NS_MAXDNAME], struct dns_addresses *addresses)
{
    for (int followed = 0; followed <= MAX_CNAMES; followed++) {
        ns_rr record;
        int index = 0;
        int r = next_record(message, name, ns_t_cname, &index, &record);

        if (r <= 0)
            return r;
        r = dn_expand(ns_msg_base(*message), ns_msg_end(*message), record.rdata, name, NS_MAXDNAME);
        if (r != record.rdlength)
            return -EBADMSG;
        limit_ttl(addresses, &record);
    }
    return -EBADMSG;
}

static int add_address(struct dns_addresses *addresses, const ns_rr *record)
{
    struct ip_address ip = ip_from_v4(0);
    bool is_v4 = record->type == ns_t_a;

    if (record->rdlength != (is_v4 ? NS_INADDRSZ : NS_IN6ADDRSZ))
        return -EBADMSG;
    memcpy(ip.bytes + sizeof(ip.bytes) - record->rdlength, record->rdata, record->rdlength);
    /* An AAAA record with a mapped IPv4 address names no IPv6 host. */
    if (ip_is_v4(&ip) != is_v4 || addresses->count == DNS_MAX_ADDRESSES)
        return 0;
    addresses->items[addresses->count++] = ip;
    limit_ttl(addresses, record);
    return 0;
}

static int find_addresses(ns_msg *message, const struct dns_question *question, struct dns_addresses *addresses)
{
    char name[NS_MAXDNAME];
    ns_rr record;
    int index = 0, r;

    memcpy(name, question->name, sizeof(question->name));
    addresses->ttl = INT32_MAX;
    r = follow_cnames(message, name, addresses);
    if (r < 0)
        return r;
    while ((r = next_record(message, name, question->type, &index, &record)) > 0) {
        r = add_address(addresses, &record);
        if (r < 0)
            return r;
    }
    if (addresses->count == 0)
        addresses->ttl = 0;
    return r;
}

/* Returns the rcode. */
static int read_reply(const struct dns_question *question, uint8_t *reply, size_t length, struct dns_addresses *found)
{
    ns_msg message;
    HEADER header;

    if (length < NS_HFIXEDSZ || length > NS_MAXMSG)
        return -EBADMSG;
    header = dns_header(reply);
    if (!header.qr || header.opcode != ns_o_query)
        return -EBADMSG;
    /* A server's refusal may leave the question out. */
    if (header.qdcount == 0 && header.rcode != ns_r_noerror && header.rcode != ns_r_nxdomain)
        return header.rcode;
    if (ntohs(header.qdcount) != 1 || open_answers(reply, length, &message) < 0)
        return -EBADMSG;
    if (!repeats_question(&message, question))
        return -EBADMSG;
    if (header.rcode != ns_r_noerror || (question->type != ns_t_a && question->type != ns_t_aaaa))
        return header.rcode;
    return find_addresses(&message, question, found);
}

void dns_interpret(const struct dns_question *question, uint8_t *reply, size_t length, struct dns_reading *ret)
{
    memset(ret, 0, sizeof(*ret));
    ret->rcode = read_reply(question, reply, length, &ret->addresses);
    if (ret->rcode < 0)
        *ret = (struct dns_reading){ .rcode = DNS_MALFORMED };
}
