/* Reads a command's DNS queries, and writes stile's replies to them. No byte from the network is interpreted here. */
#pragma once

#include <arpa/nameser.h>

#include "base/buf.h"
#include "policy/net/host_rules.h"

#define DNS_PORT 53
#define DNS_TYPE_SVCB 64
#define DNS_TYPE_HTTPS 65

/* The longest query that stile makes. */
#define DNS_MAX_QUERY (NS_HFIXEDSZ + NS_MAXCDNAME + NS_QFIXEDSZ)

/* So many fit into a datagram of 512 bytes, whatever the name. */
#define DNS_MAX_ADDRESSES 8

struct dns_query {
    const uint8_t *message; /* borrowed */
    size_t question_end;    /* in it */
    uint16_t type;
    /* In lower case, with no dot at its end; "" if it is no host's name by host_name_is_valid(), or not of class IN. */
    char name[HOST_NAME_SIZE];
};

struct dns_addresses {
    struct ip_address items[DNS_MAX_ADDRESSES];
    size_t count;
    uint32_t ttl;
};

/* The fixed start of a message, which must have NS_HFIXEDSZ bytes. Its numbers are in the network's byte order. */
HEADER dns_header(const void *message);

/* Writes a query of class IN that asks for recursion, and returns its length. -EINVAL if `name` does not fit DNS. */
int dns_query_make(const char *name, uint16_t type, uint16_t id, uint8_t ret[DNS_MAX_QUERY]);

/* -EBADMSG unless it is a standard query with one question, whose name is not compressed. */
int dns_query_parse(const uint8_t *message, size_t length, struct dns_query *ret);

/* Whether the name is one under in-addr.arpa or ip6.arpa that spells a whole address. */
bool dns_name_to_address(const char *name, struct ip_address *ret);

/* Each appends a whole reply, which has the query's id and its question as the client spelled it. */
void dns_reply_empty(struct buf *out, const struct dns_query *query, int rcode);
void dns_reply_truncated(struct buf *out, const struct dns_query *query);
/* For a query of type A or AAAA. The addresses are of that family. */
void dns_reply_addresses(struct buf *out, const struct dns_query *query, const struct dns_addresses *addresses);
/* For a query of type PTR. */
void dns_reply_name(struct buf *out, const struct dns_query *query, const char *name);
/* `message` is that of a `struct dns_answer` for the same name and type. */
void dns_reply_relayed(struct buf *out, const struct dns_query *query, const struct buf *message);
