/* Takes connections and requests, and turns away those that are not the page's own. */
#pragma once

#include <microhttpd.h>

#include "app/web/server/server.h"

/* Serves on threads of its own, and takes over `listener`. NULL on failure. */
struct MHD_Daemon *http_start(struct server *server, int listener);
