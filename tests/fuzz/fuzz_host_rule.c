/* A rule for hosts. One that is taken has a spelling that reads back to it, and matches the host that it names. */
#include "policy/net/host_rule.h"
#include "tests/fuzz/fuzz.h"

static void check_name(const struct host_rule *rule)
{
    auto_free char *below = format_text("a.%s", rule->name), *twin = format_text("a%s", rule->name);
    bool is_wild = rule->kind == HOST_RULE_BELOW;
    struct in_addr unused;

    require(host_name_is_valid(rule->name) && !inet_aton(rule->name, &unused));
    require(host_rule_matches_name(rule, (const char *[]){ rule->name, NULL }) == !is_wild);
    require(host_rule_matches_name(rule, (const char *[]){ below, NULL }) == is_wild);
    require(!host_rule_matches_name(rule, (const char *[]){ twin, NULL }));
}

void fuzz_one(const char *bytes, size_t length)
{
    auto_buf spelling = { 0 };
    struct error error = { "" };
    struct host_rule rule, again;

    (void)length;
    if (host_rule_parse(bytes, &rule, &error) < 0) {
        require(*error.text);
        return;
    }
    host_rule_format(&spelling, &rule);
    require(host_rule_parse(buf_text(&spelling), &again, &error) == 0);
    require(again.kind == rule.kind && text_equal(again.name, rule.name));
    require(ip_equal(&again.address, &rule.address) && again.bits == rule.bits && again.port_count == rule.port_count);
    for (size_t i = 0; i < rule.port_count; i++)
        require(rule.ports[i] > 0 && host_rule_matches_port(&again, rule.ports[i]));
    if (rule.kind == HOST_RULE_ADDRESS)
        require(host_rule_matches_address(&rule, &rule.address));
    else if (rule.kind != HOST_RULE_ANY)
        check_name(&rule);
}
