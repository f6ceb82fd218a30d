#include "policy/net/host_rules.h"

#include "base/text.h"
#include "policy/net/host_lists.h"

static const struct listed_host *denied_hosts(const struct policy *policy)
{
    if (!policy->hosts)
        return NULL;
    return policy->hosts->denied;
}

/* A grant that widens the whole network widens every gate. */
static enum network network_at(const struct policy *policy, const struct host_gate *gate)
{
    return SMALLER(gate->network, policy->network);
}

/* Whether the lists let anything through that `network`, which is loopback or none, does not; or are to. */
static bool may_allow_hosts(const struct policy *policy)
{
    const struct host_rules *rules = policy->hosts;

    if (policy->granted_hosts)
        return true;
    if (!rules)
        return false;
    if (rules->awaits_first_host)
        return true;
    for (size_t i = 0; i < rules->gate_count; i++)
        if (network_at(policy, &rules->gates[i]) == policy->network && !rules->gates[i].allowed)
            return false;
    return true;
}

bool policy_has_host_rules(const struct policy *policy)
{
    switch (policy->network) {
    case NETWORK_ALL:
        return denied_hosts(policy);
    case NETWORK_LOOPBACK:
        return denied_hosts(policy) || may_allow_hosts(policy);
    case NETWORK_NONE:
        return may_allow_hosts(policy);
    default:
        return true;
    }
}

bool policy_closes_other_machines(const struct policy *policy)
{
    return policy->network >= NETWORK_LOOPBACK && !may_allow_hosts(policy);
}

bool policy_asks_about_hosts(const struct policy *policy)
{
    for (size_t i = 0; policy->hosts && i < policy->hosts->gate_count; i++)
        if (network_at(policy, &policy->hosts->gates[i]) == NETWORK_ASK)
            return policy_has_host_rules(policy);
    return policy->network == NETWORK_ASK;
}

static bool matches(const struct host_rule *rule, const struct host *host)
{
    return host_rule_matches_name(rule, host->names) || host_rule_matches_address(rule, host->address);
}

static bool is_loopback(const struct host *host)
{
    if (host->address)
        return ip_is_loopback(host->address);
    return host->names && host->names[0] && text_equal(host->names[0], "localhost");
}

/* Improves `ruling` by what the allow rules of `list` say. */
static void search_allowed(const struct listed_host *list, const struct host *host, struct host_ruling *ruling)
{
    for (; list && ruling->verdict != HOST_ALLOW; list = list->next) {
        const struct host_rule *rule = &list->rule;

        if (!matches(rule, host))
            continue;
        if (host->port != PORT_UNKNOWN && !host_rule_matches_port(rule, host->port)) {
            if (ruling->cause == HOST_NOT_ALLOWED)
                *ruling = (struct host_ruling){ .cause = HOST_ON_OTHER_PORT, .entry = list->entry };
        } else if (host->address && ip_is_nearby(host->address) && !host_rule_matches_address(rule, host->address)) {
            *ruling = (struct host_ruling){ .cause = HOST_IS_NEARBY, .entry = list->entry };
        } else {
            *ruling = (struct host_ruling){ HOST_ALLOW, HOST_ALLOWED_BY_RULE, list->entry };
        }
    }
}

static struct host_ruling judge_at_gate(const struct policy *policy, const struct host_gate *gate,
                                        const struct host *host)
{
    enum network network = network_at(policy, gate);
    struct host_ruling ruling = { .verdict = HOST_DENY, .cause = HOST_NOT_ALLOWED };

    if (network == NETWORK_ALL || (network != NETWORK_NONE && is_loopback(host)))
        return (struct host_ruling){ .verdict = HOST_ALLOW, .cause = HOST_IS_OPEN };
    search_allowed(gate->allowed, host, &ruling);
    search_allowed(policy->granted_hosts, host, &ruling);
    if (ruling.verdict == HOST_ALLOW || ruling.cause == HOST_IS_NEARBY)
        return ruling;
    if (network == NETWORK_ASK)
        ruling.verdict = HOST_ASK;
    else if (gate->is_projects)
        ruling = (struct host_ruling){ .verdict = HOST_DENY, .cause = HOST_NOT_IN_PROJECT, .entry = gate->limit };
    return ruling;
}

struct host_ruling policy_judge_host(const struct policy *policy, const struct host *host)
{
    const struct host_rules *rules = policy->hosts;
    struct host_ruling strictest = { .verdict = HOST_ALLOW, .cause = HOST_IS_OPEN };

    if (!rules)
        return judge_at_gate(policy, &(struct host_gate){ .network = policy->network }, host);
    for (const struct listed_host *denied = rules->denied; denied; denied = denied->next)
        if (matches(&denied->rule, host) && host_rule_matches_port(&denied->rule, host->port))
            return (struct host_ruling){ .verdict = HOST_DENY, .cause = HOST_DENIED_BY_RULE, .entry = denied->entry };
    for (size_t i = 0; i < rules->gate_count; i++) {
        struct host_ruling ruling = judge_at_gate(policy, &rules->gates[i], host);

        if (ruling.verdict < strictest.verdict || strictest.cause == HOST_IS_OPEN)
            strictest = ruling;
    }
    return strictest;
}

struct host_barriers policy_find_host_barriers(const struct policy *policy, const struct host *host)
{
    struct host_barriers barriers = { 0 };

    for (size_t i = 0; policy->hosts && i < policy->hosts->gate_count; i++) {
        const struct host_gate *gate = &policy->hosts->gates[i];
        bool is_closed_limit = gate->limit && gate->network != NETWORK_ASK;

        if (judge_at_gate(policy, gate, host).verdict == HOST_ALLOW)
            continue;
        if (is_closed_limit && gate->is_projects) {
            barriers.project = gate->limit;
            continue;
        }
        barriers.lacks_rule = true;
        if (is_closed_limit)
            barriers.file = gate->limit;
    }
    return barriers;
}

bool policy_needs_name(const struct policy *policy, const char *const *names)
{
    if (policy->network != NETWORK_ALL)
        return true;
    for (const struct listed_host *denied = denied_hosts(policy); denied; denied = denied->next)
        if (host_rule_matches_name(&denied->rule, names))
            return true;
    return false;
}

static bool is_only_loopback(const struct host_rule *rule)
{
    if (rule->kind != HOST_RULE_ADDRESS || !ip_is_loopback(&rule->address))
        return false;
    /* The masks that start at the unspecified address reach further. */
    if (ip_is_v4(&rule->address) && ip_to_v4(&rule->address) != 0)
        return true;
    return host_rule_is_one_address(rule);
}

bool policy_denies_addresses(const struct policy *policy)
{
    for (const struct listed_host *denied = denied_hosts(policy); denied; denied = denied->next)
        if (denied->rule.kind == HOST_RULE_ADDRESS && !is_only_loopback(&denied->rule))
            return true;
    return false;
}

bool policy_denies_loopback(const struct policy *policy)
{
    const struct ip_address v4 = ip_from_v4(INADDR_LOOPBACK), v6 = { .bytes = { [15] = 1 } };

    for (const struct listed_host *denied = denied_hosts(policy); denied; denied = denied->next)
        if (is_only_loopback(&denied->rule) || host_rule_matches_address(&denied->rule, &v4) ||
            host_rule_matches_address(&denied->rule, &v6))
            return true;
    return false;
}

static void describe_list(struct buf *out, const char *title, const struct listed_host *list)
{
    buf_add_text(out, title);
    for (; list; list = list->next) {
        buf_add_char(out, ' ');
        host_rule_format(out, &list->rule);
    }
    buf_add_char(out, '\n');
}

void policy_describe_hosts(const struct policy *policy, struct buf *out)
{
    if (!policy_has_host_rules(policy))
        return;
    describe_list(out, "denied", denied_hosts(policy));
    describe_list(out, "granted", policy->granted_hosts);
    for (size_t i = 0; policy->hosts && i < policy->hosts->gate_count; i++) {
        const struct host_gate *gate = &policy->hosts->gates[i];

        if (network_at(policy, gate) == NETWORK_ALL)
            continue;
        buf_printf(out, "%d ", (int)network_at(policy, gate));
        describe_list(out, "allowed", gate->allowed);
    }
}
