#include "supervisor/net/proxy_relay.h"

#include <ctype.h>

#include "supervisor/net/http_relay.h"
#include "supervisor/net/socks_message.h"
#include "supervisor/net/socks_relay.h"

void proxy_relay(int client, const struct endpoint *proxy, const struct proxy_judge *judge)
{
    auto_proxy_link link;
    unsigned char first;

    if (link_init(&link, client, proxy) < 0 || link_receive(&link) < 0)
        return;
    /* Some proxies serve both on one port, so the variable's scheme does not tell. */
    first = (unsigned char)link.input.data[0];
    if (first == SOCKS_VERSION) {
        socks_relay(&link, judge);
    } else if (isalpha(first)) {
        http_relay(&link, judge);
    } else {
        judge->on_unreadable(judge->context, "it is neither plain HTTP nor SOCKS5");
        link_refuse(&link, "", 0);
    }
}
