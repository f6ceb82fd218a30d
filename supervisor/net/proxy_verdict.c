#include "supervisor/net/proxy_verdict.h"

#include <poll.h>

/* One that has only stopped sending counts too, as the two cannot be told apart without sending to it. */
static bool client_has_left(void *context)
{
    struct pollfd client = { .fd = *(int *)context, .events = POLLRDHUP };

    return poll(&client, 1, 0) > 0;
}

bool proxy_target_is_allowed(struct proxy_link *link, const struct authority *asked, struct proxy_target *ret)
{
    struct withdrawal client_left = { .is_withdrawn = client_has_left, .context = &link->client };

    *ret = (struct proxy_target){ .address = asked->address, .port = asked->port };
    if (*asked->name)
        ret->name = asked->name;
    return link->judge->allows(link->judge->context, ret, client_left);
}

void proxy_note_unreadable(const struct proxy_link *link, const char *why)
{
    link->judge->on_unreadable(link->judge->context, why);
}
