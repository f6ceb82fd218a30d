#include "policy/net/host_rule.h"

#include <ctype.h>

#include "base/text.h"
#include "policy/net/resolver.h"

#define MAX_RULE_LENGTH 700
#define MAX_NAME_LENGTH 253
#define MAX_LABEL_LENGTH 63
#define MAX_PORT 65535
#define ADDRESS_BITS 128
#define MAPPED_BITS 96

#define DIGITS "0123456789"
#define LABEL_BYTES "abcdefghijklmnopqrstuvwxyz" DIGITS "-_"

/* inet_aton() takes decimal, octal and hexadecimal parts, and fewer than four of them. */
static bool has_only_numbers(const char *name)
{
    for (;; name++) {
        if (after_prefix(name, "0x"))
            name += 2 + strspn(name + 2, DIGITS "abcdef");
        else
            name += strspn(name, DIGITS);
        if (*name != '.')
            return *name == '\0';
    }
}

/* Why it is not a valid name, or NULL. */
static const char *find_name_fault(const char *name)
{
    if (!*name)
        return "the host is missing";
    if (name[strspn(name, LABEL_BYTES ".")])
        return "a name has only letters, digits, dots, - and _";
    /* So that --deny-host with its rule left out cannot take the next option for one. */
    if (*name == '-')
        return "a name does not start with -";
    if (strlen(name) > MAX_NAME_LENGTH)
        return "a name has at most 253 characters";
    for (const char *label = name;; label++) {
        size_t length = strcspn(label, ".");

        if (length == 0)
            return "a name has no empty part between its dots";
        if (length > MAX_LABEL_LENGTH)
            return "a name has at most 63 characters between two dots";
        label += length;
        if (!*label)
            break;
    }
    if (has_only_numbers(name))
        return "an IPv4 address is four numbers from 0 to 255 with no leading zeros, as in 192.0.2.1";
    return NULL;
}

bool host_name_is_valid(const char *name)
{
    return !find_name_fault(name);
}

/* The decimal number that the `length` bytes are, or -1. */
static int read_number(const char *text, size_t length, int most)
{
    long number;

    if (length == 0 || strspn(text, DIGITS) != length)
        return -1;
    number = strtol(text, NULL, 10);
    if (number > most)
        return -1;
    return (int)number;
}

static int parse_ports(const char *text, struct host_rule *rule, struct error *cause)
{
    if (text_equal(text, "*"))
        return 0;
    for (;; text++) {
        size_t length = strcspn(text, ",");
        int port = read_number(text, length, MAX_PORT);

        if (port <= 0 && memchr(text, '-', length))
            return fail(cause, -EINVAL, "ports have no ranges; list them, as in :80,443");
        if (port <= 0)
            return fail(cause, -EINVAL, "a port is a number from 1 to %d", MAX_PORT);
        if (rule->port_count == MAX_RULE_PORTS)
            return fail(cause, -EINVAL, "a rule has at most %d ports", MAX_RULE_PORTS);
        rule->ports[rule->port_count++] = (uint16_t)port;
        text += length;
        if (!*text)
            return 0;
    }
}

/* `rule` has its address. `is_v6` is how that was written. */
static int parse_mask(const char *mask, bool is_v6, struct host_rule *rule, struct error *cause)
{
    int implied = is_v6 ? 0 : MAPPED_BITS;
    int bits = read_number(mask, strlen(mask), ADDRESS_BITS - implied);

    if (bits < 0 && is_v6 && strchr(mask, ':'))
        return fail(cause, -EINVAL, "an IPv6 mask with a port needs brackets, as in [2001:db8::/32]:443");
    if (bits < 0)
        return fail(cause, -EINVAL, "a mask is a number of bits from 0 to %d", ADDRESS_BITS - implied);
    rule->bits = (unsigned)(implied + bits);
    for (unsigned bit = rule->bits; bit < ADDRESS_BITS; bit++)
        rule->address.bytes[bit / 8] &= (uint8_t) ~(0x80U >> bit % 8);
    return 0;
}

static int parse_name(char *host, struct host_rule *rule, struct error *cause)
{
    const char *name, *fault;

    if (text_equal(host, "*")) {
        rule->kind = HOST_RULE_ANY;
        return 0;
    }
    if (ends_with(host, "."))
        host[strlen(host) - 1] = '\0';
    name = text_or(after_prefix(host, "*."), host);
    if (strchr(name, '*') && isdigit((unsigned char)*host) && !host[strspn(host, DIGITS ".*")])
        return fail(cause, -EINVAL, "a range of addresses takes a mask, as in 192.168.0.0/16");
    if (*host == '*' && host_name_is_valid(host + 1))
        return fail(cause, -EINVAL, "* stands for whole parts of a name; write *.%s", host + 1);
    if (strchr(name, '*'))
        return fail(cause, -EINVAL, "* can only be the first part of a name, as in *.example.com");
    if (*host == '.' && host_name_is_valid(host + 1))
        return fail(cause, -EINVAL, "a name does not start with a dot; for those below it, write *%s", host);
    fault = find_name_fault(name);
    if (fault)
        return fail(cause, -EINVAL, "%s", fault);
    rule->kind = name == host ? HOST_RULE_NAME : HOST_RULE_BELOW;
    copy_text(rule->name, sizeof(rule->name), name);
    return 0;
}

/* Ends `text` at the first `separator`, and returns what follows that; or NULL. */
static char *cut_at(char *text, char separator)
{
    char *found = strchr(text, separator);

    if (!found)
        return NULL;
    *found = '\0';
    return found + 1;
}

static int parse_host(char *host, bool has_brackets, struct host_rule *rule, struct error *cause)
{
    const char *mask = cut_at(host, '/');
    bool is_v6 = strchr(host, ':');
    int r;

    if (ip_parse(host, &rule->address)) {
        rule->kind = HOST_RULE_ADDRESS;
        rule->bits = ADDRESS_BITS;
        if (!mask)
            return 0;
        return parse_mask(mask, is_v6, rule, cause);
    }
    if (is_v6 && strchr(host, '%'))
        return fail(cause, -EINVAL, "a rule is for all devices; leave out the %% and what follows it");
    if (is_v6)
        return fail(cause, -EINVAL, "that is no IPv6 address; one with a port is written as in [2001:db8::1]:443");
    r = parse_name(host, rule, cause);
    if (r < 0)
        return r;
    if (mask)
        return fail(cause, -EINVAL, "a rule has no path, and only an address has a mask; write %s", host);
    if (has_brackets)
        return fail(cause, -EINVAL, "brackets are for an address; write %s", host);
    return 0;
}

static int parse_bracketed(char *inner, struct host_rule *rule, struct error *cause)
{
    const char *rest = cut_at(inner, ']');
    int r;

    if (!rest)
        return fail(cause, -EINVAL, "the closing ] is missing");
    r = parse_host(inner, true, rule, cause);
    if (r < 0 || !*rest)
        return r;
    if (*rest == '/')
        return fail(cause, -EINVAL, "a mask goes inside the brackets, as in [2001:db8::/32]:443");
    if (*rest != ':')
        return fail(cause, -EINVAL, "only :PORT can follow the ]");
    return parse_ports(rest + 1, rule, cause);
}

static int parse_parts(char *text, struct host_rule *rule, struct error *cause)
{
    char *ports = NULL;
    int r;

    if (*text == '[')
        return parse_bracketed(text + 1, rule, cause);
    /* An IPv6 address has two colons at least. */
    if (strchr(text, ':') == strrchr(text, ':'))
        ports = cut_at(text, ':');
    r = parse_host(text, false, rule, cause);
    if (r < 0 || !ports)
        return r;
    if (cut_at(ports, '/'))
        return fail(cause, -EINVAL, "nothing can follow the port; a rule has no path");
    return parse_ports(ports, rule, cause);
}

/* `authority` follows the scheme or the user's name. */
static int refuse_url(char *authority, const char *what, struct error *cause)
{
    struct host_rule unused = { 0 };
    char copy[MAX_RULE_LENGTH + 1];
    const char *at;

    authority[strcspn(authority, "/?#")] = '\0';
    at = strrchr(authority, '@');
    if (at)
        authority += at + 1 - authority;
    copy_text(copy, sizeof(copy), authority);
    if (parse_parts(copy, &unused, cause) < 0)
        return fail(cause, -EINVAL, "a rule is a host, not %s", what);
    return fail(cause, -EINVAL, "a rule is a host, not %s; write %s", what, authority);
}

static bool lists_hosts(const char *text)
{
    const char *comma = strchr(text, ',');

    return comma && (!memchr(text, ':', (size_t)(comma - text)) || comma[strspn(comma, DIGITS ",-")]);
}

static int parse(const char *text, struct host_rule *rule, struct error *cause)
{
    char lower[MAX_RULE_LENGTH + 1], *scheme_end;

    if (!copy_text(lower, sizeof(lower), text))
        return fail(cause, -EINVAL, "a rule has at most %d characters", MAX_RULE_LENGTH);
    for (char *at = lower; *at; at++) {
        unsigned char byte = (unsigned char)*at;

        if (byte > 0x7F)
            return fail(cause, -EINVAL, "a rule is ASCII; write an international name in its xn-- form");
        if (!isgraph(byte))
            return fail(cause, -EINVAL, "a rule has no spaces or control characters; give each host its own");
        *at = (char)tolower(byte);
    }
    scheme_end = strstr(lower, "://");
    if (scheme_end)
        return refuse_url(scheme_end + strlen("://"), "a URL", cause);
    if (strchr(lower, '@'))
        return refuse_url(lower, "a login", cause);
    if (lists_hosts(lower))
        return fail(cause, -EINVAL, "a rule is one host, not a list; give each host its own");
    if (*lower == '!')
        return fail(cause, -EINVAL, "rules for hosts have no exceptions; a deny rule outranks an allow rule");
    return parse_parts(lower, rule, cause);
}

int host_rule_parse(const char *text, struct host_rule *ret, struct error *error)
{
    struct host_rule rule = { 0 };
    struct error cause;
    int r = parse(text, &rule, &cause);

    if (r < 0)
        return fail(error, r, "cannot take \"%.80s\": %.400s", text, cause.text);
    *ret = rule;
    return 0;
}

bool host_rule_is_one_address(const struct host_rule *rule)
{
    return rule->kind == HOST_RULE_ADDRESS && rule->bits == ADDRESS_BITS;
}

static void format_address(struct buf *out, const struct host_rule *rule)
{
    bool is_v4 = ip_is_v4(&rule->address), needs_brackets = !is_v4 && rule->port_count;

    if (needs_brackets)
        buf_add_text(out, "[");
    buf_add_text(out, ip_format(&rule->address).text);
    if (rule->bits < ADDRESS_BITS)
        buf_printf(out, "/%u", is_v4 ? rule->bits - MAPPED_BITS : rule->bits);
    if (needs_brackets)
        buf_add_text(out, "]");
}

void host_rule_format(struct buf *out, const struct host_rule *rule)
{
    static const char *const wildcards[] = { [HOST_RULE_NAME] = "", [HOST_RULE_BELOW] = "*.", [HOST_RULE_ANY] = "*" };

    if (rule->kind == HOST_RULE_ADDRESS)
        format_address(out, rule);
    else
        buf_printf(out, "%s%s", wildcards[rule->kind], rule->name);
    for (size_t i = 0; i < rule->port_count; i++)
        buf_printf(out, "%c%u", i ? ',' : ':', rule->ports[i]);
}

bool host_rule_texts_agree(const char *a, const char *b)
{
    auto_buf one = { 0 }, other = { 0 };
    struct host_rule first, second;
    struct error ignored;

    if (host_rule_parse(a, &first, &ignored) < 0 || host_rule_parse(b, &second, &ignored) < 0)
        return false;
    host_rule_format(&one, &first);
    host_rule_format(&other, &second);
    return !one.failed && !other.failed && text_equal(buf_text(&one), buf_text(&other));
}

static bool is_below(const char *name, const char *parent)
{
    size_t length = strlen(name), tail = strlen(parent);

    return length > tail + 1 && name[length - tail - 1] == '.' && ends_with(name, parent);
}

bool host_rule_matches_name(const struct host_rule *rule, const char *const *names)
{
    for (; names && *names; names++) {
        if (rule->kind == HOST_RULE_NAME && text_equal(*names, rule->name))
            return true;
        if (rule->kind == HOST_RULE_BELOW && is_below(*names, rule->name))
            return true;
    }
    return false;
}

static bool is_within(const struct host_rule *rule, const struct ip_address *address)
{
    return ip_is_v4(address) == ip_is_v4(&rule->address) && ip_has_prefix(address, &rule->address, rule->bits);
}

bool host_rule_matches_address(const struct host_rule *rule, const struct ip_address *address)
{
    static const struct ip_address unspecified, loopback = { .bytes = { [15] = 1 } };
    struct ip_address loopback_v4 = ip_from_v4(INADDR_LOOPBACK);

    if (rule->kind == HOST_RULE_ANY)
        return true;
    if (!address)
        return false;
    if (rule->kind == HOST_RULE_NAME)
        return text_equal(rule->name, "localhost") && ip_is_loopback(address);
    if (rule->kind != HOST_RULE_ADDRESS)
        return false;
    /* The kernel sends what is for the unspecified address to loopback. */
    if (ip_equal(address, &unspecified) && is_within(rule, &loopback))
        return true;
    if (ip_is_v4(address) && ip_to_v4(address) == 0 && is_within(rule, &loopback_v4))
        return true;
    return is_within(rule, address);
}

bool host_rule_matches_port(const struct host_rule *rule, int port)
{
    for (size_t i = 0; i < rule->port_count; i++)
        if (rule->ports[i] == port)
            return true;
    return rule->port_count == 0;
}

bool host_rule_names_only_loopback(const struct host_rule *rule)
{
    if (rule->kind == HOST_RULE_ADDRESS)
        return host_rule_is_one_address(rule) && ip_is_loopback(&rule->address);
    return rule->kind == HOST_RULE_NAME && host_name_is_loopback(rule->name);
}
