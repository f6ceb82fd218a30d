/* Relays the requests on a connection to an HTTP proxy, and judges each. */
#pragma once

#include "supervisor/net/proxy_link.h"

void http_relay(struct proxy_link *link);
