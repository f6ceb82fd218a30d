/* Relays a connection to a SOCKS5 proxy, and judges its one request. */
#pragma once

#include "supervisor/net/proxy_link.h"

void socks_relay(struct proxy_link *link);
