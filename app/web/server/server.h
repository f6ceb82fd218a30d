/* The state that the threads of stile-ui share. */
#pragma once

#include "app/web/server/access.h"
#include "app/web/server/presence.h"

struct server {
    const char *stile;
    const struct world *world;
    char host[32], origin[40]; /* as a browser sends them */
    struct access access;
    struct presence presence;
};
