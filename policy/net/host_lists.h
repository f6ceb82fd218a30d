/* How a policy holds its rules for hosts, which host_rules.h judges by. */
#pragma once

#include "policy/net/host_rule.h"
#include "policy/paths/rules.h"

/* A list grows only at its head, so threads judge without a lock while others add. */
struct listed_host {
    struct host_rule rule;
    const struct entry *entry; /* borrowed from the settings; NULL for an answer's */
    struct listed_host *next;
};

/* One layer's say on the network. A host has to pass all gates. */
struct host_gate {
    enum network network;
    const struct entry *limit; /* NULL for the user's own gate */
    bool is_projects;
    struct listed_host *allowed;
};

struct host_rules {
    struct listed_host *denied;
    bool awaits_first_host; /* `network.default` is deny, so a refusal is to name its host even if none is allowed */
    size_t gate_count;
    struct host_gate gates[];
};

/* Gives the policy empty lists, and gates for the caller to fill in. */
int policy_init_hosts(struct policy *policy, size_t gate_count);

/* Leaves it with no rules for hosts. */
void policy_free_hosts(struct policy *policy);

int host_list_push(struct listed_host **list, const char *text, const struct entry *entry);
