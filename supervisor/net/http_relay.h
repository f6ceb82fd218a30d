/* Relays the requests on a connection to an HTTP proxy, and judges each. */
#pragma once

#include "supervisor/net/proxy_link.h"
#include "supervisor/net/proxy_relay.h"

void http_relay(struct proxy_link *link, const struct proxy_judge *judge);
