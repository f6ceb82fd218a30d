#include "app/cli/explain_network.h"

#include "base/buf.h"
#include "base/json.h"
#include "base/output.h"
#include "policy/net/host_rules.h"
#include "policy/settings/hosts.h"

/* Every line of the JSON has a "path". */
static int print_row(bool json, const char *access, const char *host, const char *rule)
{
    auto_json *row = NULL;

    if (!json) {
        print_line("%-10s %s: %s", access, host, rule);
        return 0;
    }
    row = json_pack("{ss ss ss so}", "access", access, "path", host, "host", host, "rule", json_bytes(rule));
    return json_print(row);
}

/* Why the entry does not simply open its host, or NULL. */
static const char *reservation_about(const struct settings *settings, const struct entry *entry)
{
    if (settings->net == NETWORK_ALL)
        return "of no effect while the network is open";
    if (limit_of_allowed_host(settings, entry)) {
        if (settings->users_net == NETWORK_ALL && settings->network_limits.count == 1)
            return NULL;
        return "as far as the other settings allow it too";
    }
    if (entry->layer == LAYER_PROJECT)
        return "of no effect, as that file can only tighten";
    if (!allowed_host_lifts(settings, entry, NULL))
        return "of no effect under this --net option";
    for (size_t i = 0; i < settings->network_limits.count; i++)
        if (!allowed_host_lifts(settings, entry, &settings->network_limits.items[i]))
            return "as far as the file that closes the network lists it too";
    return NULL;
}

static int print_allowed(const struct settings *settings, const struct entry *entry, bool json)
{
    const char *reservation = reservation_about(settings, entry);
    auto_buf rule = { 0 };

    buf_add_text(&rule, entry->source);
    if (reservation)
        buf_printf(&rule, "; %s", reservation);
    return print_row(json, "allow-host", entry->text, buf_text(&rule));
}

static int print_the_rest(const struct setup *setup, bool json)
{
    static const char *const meanings[] = {
        [NETWORK_ALL] = "every other host is open",
        [NETWORK_ASK] = "this machine is open, and every other host is a question",
        [NETWORK_LOOPBACK] = "this machine is open, and every other host is closed",
        [NETWORK_NONE] = "every other host is closed, this machine too",
    };
    const char *source = settings_source(&setup->settings, settings_key("net"))->name;
    auto_buf rule = { 0 };

    buf_add_text(&rule, meanings[setup->policy.network]);
    if (source)
        buf_printf(&rule, " (%s)", source);
    return print_row(json, "network", "*", buf_text(&rule));
}

int explain_network(const struct setup *setup, bool json)
{
    const struct settings *settings = &setup->settings;
    int r = 0;

    for (size_t i = 0; r == 0 && i < settings->denied_hosts.count; i++)
        r = print_row(json, "deny-host", settings->denied_hosts.items[i].text, settings->denied_hosts.items[i].source);
    for (size_t i = 0; r == 0 && i < settings->allowed_hosts.count; i++)
        r = print_allowed(settings, &settings->allowed_hosts.items[i], json);
    if (r < 0)
        return r;
    if (policy_has_host_rules(&setup->policy))
        return print_the_rest(setup, json);
    if (!json && setup->policy.network == NETWORK_NONE)
        print_line("%-10s %s", "network", "closed (--net none)");
    if (!json && setup->policy.network == NETWORK_LOOPBACK)
        print_line("%-10s %s", "network", "this machine only (--net loopback)");
    return 0;
}
