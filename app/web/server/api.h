/* The requests under /api/, once their Host, their Origin and their sender have passed. */
#pragma once

#include <microhttpd.h>

#include "app/web/server/server.h"

#define API_PREFIX "/api/"

/* That of the one request which needs no token, as it buys one. */
#define ENTRY_PATH "enter"

/* Whether the request has a good token. */
bool api_admits(struct server *server, struct MHD_Connection *connection);

/* `path` is what follows the prefix. */
enum MHD_Result api_serve(struct server *server, struct MHD_Connection *connection, const char *method,
                          const char *path, const struct buf *body);

int socket_of(struct MHD_Connection *connection);
