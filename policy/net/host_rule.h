/* One rule for hosts: how it is written, and what it matches. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "policy/net/host_rules.h"

#define MAX_RULE_PORTS 64

enum host_rule_kind {
    HOST_RULE_NAME,
    HOST_RULE_BELOW, /* `*.name` */
    HOST_RULE_ADDRESS,
    HOST_RULE_ANY, /* `*` */
};

struct host_rule {
    enum host_rule_kind kind;
    char name[HOST_NAME_SIZE]; /* in lower case, with no dot at its end */
    struct ip_address address; /* with no bit set past the mask */
    unsigned bits;             /* of 128 */
    uint16_t ports[MAX_RULE_PORTS];
    size_t port_count; /* 0 for all ports */
};

/* The error's text follows the name of an option or a key: `cannot take "RULE": CAUSE`. */
int host_rule_parse(const char *text, struct host_rule *ret, struct error *error);

/* Appends the one spelling that all forms of a rule share. */
void host_rule_format(struct buf *out, const struct host_rule *rule);

/* Whether both texts are rules, and the same one. */
bool host_rule_texts_agree(const char *a, const char *b);

bool host_rule_is_one_address(const struct host_rule *rule);

/* `names` is ended by NULL, or is NULL. `*` matches through its address alone, which it needs not know. */
bool host_rule_matches_name(const struct host_rule *rule, const char *const *names);

/* `address` may be NULL. A mask matches only its own family. */
bool host_rule_matches_address(const struct host_rule *rule, const struct ip_address *address);

/* PORT_UNKNOWN matches only a rule for all ports. */
bool host_rule_matches_port(const struct host_rule *rule, int port);

/* Such a rule, if it has ports, makes those the host's in a container. */
bool host_rule_names_only_loopback(const struct host_rule *rule);
