#include "supervisor/net/proxy_relay.h"

#include <ctype.h>

#include "supervisor/net/http_relay.h"
#include "supervisor/net/proxy_verdict.h"
#include "supervisor/net/socks_message.h"
#include "supervisor/net/socks_relay.h"

void proxy_relay(int client, const struct endpoint *proxy, const struct proxy_judge *judge)
{
    auto_proxy_link link;
    unsigned char first;

    if (link_init(&link, client, proxy, judge) < 0 || link_receive(&link) < 0)
        return;
    /* Some proxies serve both on one port, so the variable's scheme does not tell. */
    first = (unsigned char)link.input.data[0];
    if (first == SOCKS_VERSION) {
        socks_relay(&link);
    } else if (isalpha(first)) {
        http_relay(&link);
    } else {
        proxy_note_unreadable(&link, "it is neither plain HTTP nor SOCKS5");
        link_refuse(&link, "", 0);
    }
}
