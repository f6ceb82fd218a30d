#include "policy/settings/host_warnings.h"

#include "policy/net/host_rule.h"
#include "policy/settings/hosts.h"

#define ONLY_TIGHTENS "a project's settings can only tighten the sandbox"

/* Judges one host that the rule names. False if there is no telling one. */
static bool judge_sample(const struct policy *policy, const struct host_rule *rule, struct host_ruling *ret)
{
    char name[HOST_NAME_SIZE + sizeof("*.")];
    struct host host = { .port = PORT_UNKNOWN };
    const char *const names[] = { name, NULL };

    if (rule->kind == HOST_RULE_ADDRESS && !host_rule_is_one_address(rule))
        return false;
    if (rule->kind == HOST_RULE_ADDRESS)
        host.address = &rule->address;
    else
        host.names = names;
    /* Only a wildcard that covers all of this one matches a name with a * in it. */
    snprintf(name, sizeof(name), "%s%s", rule->kind == HOST_RULE_NAME ? "" : "*.", rule->name);
    if (rule->port_count == 1)
        host.port = rule->ports[0];
    *ret = policy_judge_host(policy, &host);
    return true;
}

static bool is_refused(const struct policy *policy, const struct entry *entry, struct host_ruling *ret)
{
    struct host_rule rule;
    struct error ignored;

    if (host_rule_parse(entry->text, &rule, &ignored) < 0 || !judge_sample(policy, &rule, ret))
        return false;
    if (ret->cause == HOST_NOT_IN_PROJECT && rule.kind != HOST_RULE_NAME && rule.kind != HOST_RULE_ADDRESS)
        return false;
    return ret->verdict == HOST_DENY;
}

static bool shares_a_port(const struct settings *settings, const struct entry *entry)
{
    struct host_rule rule;
    struct error ignored;

    if (settings->mode != MODE_CONTAINER || host_rule_parse(entry->text, &rule, &ignored) < 0)
        return false;
    return rule.port_count && host_rule_names_only_loopback(&rule);
}

static void check_option(const struct policy *policy, const struct world *world, const struct settings *settings,
                         const struct entry *entry)
{
    struct host_ruling ruling;

    if (!is_refused(policy, entry, &ruling)) {
        if (policy->network == NETWORK_ALL && !shares_a_port(settings, entry))
            world->warn("--allow-host %s has no effect, as --net all opens every host", entry->text);
    } else if (ruling.cause == HOST_DENIED_BY_RULE) {
        world->warn("--allow-host %s has no effect, as %s is denied (%s)", entry->text, ruling.entry->text,
                    ruling.entry->source);
    } else if (ruling.cause == HOST_NOT_IN_PROJECT) {
        world->warn("--allow-host %s has no effect, as %s closes the network, and that file does not list it",
                    entry->text, ruling.entry->source);
    }
}

/* Returns whether it has warned. */
static bool check_projects(const struct policy *policy, const struct world *world, const struct settings *settings,
                           const struct entry *entry)
{
    struct host_ruling ruling;

    if (!limit_of_allowed_host(settings, entry)) {
        world->warn("%s: ignoring \"network.allow\": " ONLY_TIGHTENS "; with \"default\": \"deny\" it would close all "
                    "other hosts",
                    entry->source);
        return true;
    }
    if (settings->has_net_option || !is_refused(policy, entry, &ruling))
        return false;
    if (ruling.cause != HOST_NOT_ALLOWED && ruling.cause != HOST_ON_OTHER_PORT)
        return false;
    world->warn("%s: ignoring \"network.allow\" where it allows more than you do, as with %s: " ONLY_TIGHTENS,
                entry->source, entry->text);
    return true;
}

void warn_of_idle_hosts(const struct policy *policy, const struct world *world, const struct settings *settings)
{
    unsigned warned_group = 0;

    for (size_t i = 0; i < settings->allowed_hosts.count; i++) {
        const struct entry *entry = &settings->allowed_hosts.items[i];

        if (entry->layer == LAYER_OPTION)
            check_option(policy, world, settings, entry);
        if (entry->layer != LAYER_PROJECT || !entry->project || entry->group == warned_group)
            continue;
        if (check_projects(policy, world, settings, entry))
            warned_group = entry->group;
    }
}
