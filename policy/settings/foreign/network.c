#include "policy/settings/foreign/network.h"

#include "base/text.h"
#include "policy/net/host_rule.h"
#include "policy/paths/rules.h"
#include "policy/settings/foreign/keys.h"

#define LOOPBACK_HOSTS "localhost 127.0.0.1 127.0.0.0/8 ::1 [::1]"

static bool is_rule(const char *text)
{
    struct host_rule rule;
    struct error ignored;

    return host_rule_parse(text, &rule, &ignored) == 0;
}

static void warn_of_entry(const struct translation *translation, const char *entry, const char *outcome)
{
    struct error words;

    error_set(&words, "has \"%.200s\", %s", entry, outcome);
    warn_of_key(translation, words.text);
}

/* Only the whole file tells whether these count, so they wait for apply_network(). */
static int keep_allowed(struct translation *translation, const char *rule)
{
    auto_free char *source = translation_source(translation);
    struct error cause;
    int r;

    if (!source)
        return fail_with_cause(translation->error, -ENOMEM, "%s", translation->file);
    r = entries_append(&translation->network.allowed, &(struct value){ .text = rule, .source = source }, &cause);
    if (r < 0)
        return fail(translation->error, r, "%s: \"%s\" %.300s", source, translation->key, cause.text);
    return 0;
}

int add_allowed_host(struct translation *translation, const char *host)
{
    if (text_equal(host, "*")) {
        translation->network.allows_all = true;
        return 0;
    }
    if (!is_rule(host)) {
        warn_of_entry(translation, host, "which stile cannot read as a host, so it opens nothing");
        return 0;
    }
    translation->network.allows_loopback |= word_in_list(host, LOOPBACK_HOSTS);
    return keep_allowed(translation, host);
}

/* What follows the last part with a wildcard, from its dot on; or NULL. */
static const char *fixed_end(const char *host)
{
    const char *star = strrchr(host, '*');

    if (!star)
        return NULL;
    return strchr(star, '.');
}

int add_denied_host(struct translation *translation, const char *host)
{
    auto_free char *wider = NULL;
    struct error outcome;

    /* As a `net`, this is one that an option can outrank. */
    if (text_equal(host, "*")) {
        translation->network.denies_all = true;
        return 0;
    }
    if (is_rule(host))
        return set_own_key(translation, "network.deny", (struct value){ .text = host });
    if (fixed_end(host))
        wider = format_text("*%s", fixed_end(host));
    if (!wider || !is_rule(wider)) {
        warn_of_entry(translation, host, "which stile cannot read as a host, so it closes the network");
        translation->network.denies_all = true;
        return 0;
    }
    error_set(&outcome, "which stile takes for %s", wider);
    warn_of_entry(translation, host, outcome.text);
    return set_own_key(translation, "network.deny", (struct value){ .text = wider });
}

int read_allowed_hosts(struct translation *translation, json_t *list)
{
    return read_strings(translation, list, add_allowed_host);
}

int read_denied_hosts(struct translation *translation, json_t *list)
{
    return read_strings(translation, list, add_denied_host);
}

int read_finer_allowances(struct translation *translation, json_t *list)
{
    if (!json_is_array(list))
        return refuse_value(translation, "a list");
    if (json_array_size(list))
        warn_of_key(translation, "is not enforced: it opens nothing in stile; list whole hosts in \"allowedDomains\"");
    return 0;
}

int read_finer_denials(struct translation *translation, json_t *list)
{
    if (!json_is_array(list))
        return refuse_value(translation, "a list");
    if (json_array_size(list))
        warn_of_key(translation, "is not enforced rule by rule: stile denies each of its hosts altogether");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *rule = json_array_get(list, i);
        const char *host = text_or(json_string_value(rule), json_text(rule, "domain"));
        int r = add_denied_host(translation, *host ? host : "*");

        if (r < 0)
            return r;
    }
    return 0;
}

static enum network network_of(const struct foreign_network *network)
{
    if (network->denies_all)
        return NETWORK_NONE;
    if (network->allows_all)
        return NETWORK_ALL;
    if (network->allows_loopback && !network->denies_loopback)
        return NETWORK_LOOPBACK;
    return NETWORK_NONE;
}

static int add_allowed_hosts(struct translation *translation, unsigned group)
{
    const struct entries *allowed = &translation->network.allowed;

    for (size_t i = 0; i < allowed->count; i++) {
        struct value value = { .text = allowed->items[i].text, .source = allowed->items[i].source, .group = group };
        struct error cause;
        int r;

        /* `net` says that, without the cost of rules for hosts. */
        if (word_in_list(value.text, LOOPBACK_HOSTS))
            continue;
        r = settings_set(translation->settings, settings_key("network.allow"), &value, &cause);
        if (r < 0)
            return fail(translation->error, r, "%s: \"network.allow\" %.300s", value.source, cause.text);
    }
    return 0;
}

int apply_network(struct translation *translation)
{
    enum network network = network_of(&translation->network);
    struct value limit = { .text = "none", .group = settings_new_group(translation->settings), .is_limit = true };
    int r = 0;

    if (network == NETWORK_ALL)
        return 0;
    if (network == NETWORK_LOOPBACK)
        limit.text = "loopback";
    if (!translation->network.denies_all)
        r = add_allowed_hosts(translation, limit.group);
    if (r < 0)
        return r;
    return set_own_key(translation, "net", limit);
}
