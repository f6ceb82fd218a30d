#include "policy/refusal/host_denial.h"

#include "base/text.h"

/* As a rule spells it. */
static void add_host(struct buf *out, const char *host, int port)
{
    if (port == PORT_UNKNOWN)
        buf_add_text(out, host);
    else if (strchr(host, ':'))
        buf_printf(out, "[%s]:%d", host, port);
    else
        buf_printf(out, "%s:%d", host, port);
}

/* All ports of a host, unless the user has named ports for it, or other services listen at its address. */
static void add_allow_rule(struct buf *out, const char *host, const struct refused_host *refused)
{
    enum host_cause cause = refused->ruling.cause;

    if (refused->address && (cause == HOST_IS_NEARBY || (!refused->name && ip_is_nearby(refused->address))))
        add_host(out, ip_format(refused->address).text, refused->port);
    else if (cause == HOST_ON_OTHER_PORT)
        add_host(out, host, refused->port);
    else
        add_host(out, host, PORT_UNKNOWN);
}

/* It names no host, so that one line of a summary serves for all that are refused alike. */
static void add_reason(struct buf *out, const struct refused_host *refused)
{
    const struct entry *entry = refused->ruling.entry;

    if (refused->ruling.verdict == HOST_ASK) {
        buf_printf(out, "the sandbox asks about each new host, and %s", text_or(refused->answer.why, "got no yes"));
        return;
    }
    switch (refused->ruling.cause) {
    case HOST_ON_OTHER_PORT:
        buf_add_text(out, "the sandbox allows this host only on other ports");
        break;
    case HOST_DENIED_BY_RULE:
        buf_printf(out, "%s is denied in the sandbox (%s)", entry->text, entry->source);
        break;
    case HOST_NOT_IN_PROJECT:
        buf_printf(out, "the project closes the network (%s), and does not list this host", entry->source);
        break;
    case HOST_IS_NEARBY:
        buf_add_text(out, "the name leads to a loopback or link-local address, which needs a rule of its own");
        break;
    default:
        buf_add_text(out, "the sandbox reaches only the hosts that are allowed");
    }
}

static struct remedy find_remedy(const struct setup *setup, const struct refused_host *refused, const char *rule)
{
    const char *const names[] = { refused->name, NULL };
    struct host host = { .address = refused->address, .port = refused->port };
    struct remedy remedy = { .kind = REMEDY_GRANT,
                             .grants = { { .kind = GRANT_HOST, .path = rule } },
                             .grant_count = 1 };

    if (refused->name)
        host.names = names;
    remedy.barriers = policy_find_host_barriers(&setup->policy, &host);
    remedy.is_unanswered = refused->ruling.verdict == HOST_ASK && !refused->answer.is_given;
    if (refused->ruling.cause == HOST_DENIED_BY_RULE) {
        remedy.kind = REMEDY_DROP_ENTRY;
        remedy.key = "network.deny";
        remedy.entry = refused->ruling.entry;
    }
    return remedy;
}

void host_denial_init(struct host_denial *ret, const struct setup *setup, const struct refused_host *refused)
{
    *ret = (struct host_denial){ 0 };
    if (refused->name)
        copy_text(ret->host, sizeof(ret->host), refused->name);
    else if (refused->address)
        snprintf(ret->host, sizeof(ret->host), "%s", ip_format(refused->address).text);
    add_host(&ret->path, ret->host, refused->port);
    add_reason(&ret->reason, refused);
    add_allow_rule(&ret->rule, ret->host, refused);
    ret->remedy = find_remedy(setup, refused, buf_text(&ret->rule));
    /* Final, as --on-deny ask is not what asks about hosts. */
    ret->denial = (struct denial){ .op = refused->op,
                                   .path = buf_text(&ret->path),
                                   .host = ret->host,
                                   .reason = buf_text(&ret->reason),
                                   .remedy = &ret->remedy,
                                   .is_final = true };
    if (refused->port != PORT_UNKNOWN)
        ret->denial.port = refused->port;
}

void host_denial_free(struct host_denial *denial)
{
    buf_free(&denial->path);
    buf_free(&denial->reason);
    buf_free(&denial->rule);
}
