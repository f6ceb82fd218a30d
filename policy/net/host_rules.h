/* The rules for hosts: a name or an address and a port go in, a verdict and its rule come out. */
#pragma once

#include "base/ip.h"
#include "policy/host_barriers.h"

/* Room for a host's name, or for an address as text. */
#define HOST_NAME_SIZE 256

/* The port of a look-up, which has none yet. Only a rule for all ports denies it, and one for any port allows it. */
#define PORT_UNKNOWN (-1)

struct buf;
struct entry;
struct policy;

/* What a command wants to reach. */
struct host {
    /* All that it goes by, ended by NULL; each in lower case with no dot at its end. NULL for a bare address. */
    const char *const *names;
    const struct ip_address *address; /* NULL while that is not known */
    int port;
};

enum host_verdict { HOST_DENY, HOST_ASK, HOST_ALLOW };

enum host_cause {
    HOST_NOT_ALLOWED,     /* no rule allows it */
    HOST_ON_OTHER_PORT,   /* one does, but not on this port */
    HOST_DENIED_BY_RULE,  /* `entry` is that rule */
    HOST_NOT_IN_PROJECT,  /* a project's own file closes the network, and does not list it; `entry` says where */
    HOST_IS_NEARBY,       /* its name is allowed, but leads to a loopback or link-local address that is not */
    HOST_ALLOWED_BY_RULE, /* as opposed to the next */
    HOST_IS_OPEN,         /* by `net`, as all hosts or loopback are */
};

struct host_ruling {
    enum host_verdict verdict;
    enum host_cause cause;
    const struct entry *entry; /* of the run's settings, or NULL */
};

/* Whether the run has to know hosts by name. If not, `policy->network` says all, and is never NETWORK_ASK. */
bool policy_has_host_rules(const struct policy *policy);

/* Whether some host can get HOST_ASK. */
bool policy_asks_about_hosts(const struct policy *policy);

/* Whether no rule and no answer can let this attempt reach another machine. */
bool policy_closes_other_machines(const struct policy *policy);

/*
 * A deny rule for any of the names or for the address refuses it. Else an allow rule for one of those allows it. The
 * rule `localhost` is one for the loopback addresses too. Where a project narrows `net` = ask, HOST_ASK comes under a
 * tighter `policy->network` too. Safe from many threads.
 */
struct host_ruling policy_judge_host(const struct policy *policy, const struct host *host);

struct host_barriers policy_find_host_barriers(const struct policy *policy, const struct host *host);

/*
 * Whether a connection to one of these names can get another verdict than one to its bare address. If not, the command
 * may be told the real address.
 */
bool policy_needs_name(const struct policy *policy, const char *const *names);

/* Whether a deny rule names an address or a mask other than loopback. */
bool policy_denies_addresses(const struct policy *policy);

/* Whether a deny rule covers a loopback address, on any port. */
bool policy_denies_loopback(const struct policy *policy);

/* Appends a text that differs between policies that judge some host differently, if they have the same `network`. */
void policy_describe_hosts(const struct policy *policy, struct buf *out);

/*
 * Whether this is the name of a host: labels of letters, digits, `-` and `_`, within the lengths of DNS, and nothing
 * that a resolver would read as an address. It is in lower case, with no dot at its end.
 */
bool host_name_is_valid(const char *name);

/* Adds an answer's allow rule, which outranks a project's closed network. Others may be judging meanwhile. */
int policy_allow_host(struct policy *policy, const char *rule);
