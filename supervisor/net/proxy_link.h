/*
 * A command's connection, and the relay's own to the proxy. The functions here block, pass on the proxy's replies while
 * they do, and fail once the client is gone.
 */
#pragma once

#include "base/buf.h"
#include "supervisor/net/proxy_pump.h"
#include "supervisor/net/proxy_relay.h"

struct proxy_link {
    int client;
    struct buf input;      /* what it has sent, and has not been consumed */
    bool client_has_ended; /* it will send no more */

    const struct proxy_judge *judge;
    struct endpoint proxy_address;
    int proxy; /* or -1 */
    struct pump replies;
    bool passes_replies; /* until this is set for a connection, they wait in the kernel */
};

#define auto_proxy_link CLEANUP(link_free) struct proxy_link

int link_init(struct proxy_link *link, int client, const struct endpoint *proxy, const struct proxy_judge *judge);
void link_free(struct proxy_link *link);

/* Waits for more input. -EPIPE if the client or the proxy has ended. */
int link_receive(struct proxy_link *link);
void link_consume(struct proxy_link *link, size_t length);

/* Makes a new connection to the proxy, at any of its addresses, after the last replies on the one before. */
int link_connect(struct proxy_link *link);
int link_send(struct proxy_link *link, const void *bytes, size_t length);

/* Waits for the next bytes of the proxy's, while replies are not passed on. -EPIPE if it ends before them. */
int link_peek(struct proxy_link *link, void *bytes, size_t length);
/* Likewise, and removes them. */
int link_read(struct proxy_link *link, void *bytes, size_t length);

/* Sends the client a reply of the relay's own. */
int link_reply(struct proxy_link *link, const void *bytes, size_t length);

/* Passes on the rest of the input and all that follows, in both directions, until both have ended. */
void link_tunnel(struct proxy_link *link);

/* Ends the connection after the proxy's last reply, however long that takes. */
void link_finish(struct proxy_link *link);

/* Ends the connection with a reply of the relay's own, after those of the proxy's that are on their way. */
void link_refuse(struct proxy_link *link, const void *reply, size_t length);
