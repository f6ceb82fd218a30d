/* What the runs are told of the server: its port and, while a page is open, that somebody answers questions. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#include "policy/world.h"

struct presence {
    pthread_mutex_t lock;
    const struct world *world;
    int port;
    int queue, claim, watch;
    unsigned pages;   /* that wait for news */
    int64_t deadline; /* until which the last of them counts, as it is about to ask again */
};

/* Claims the port. */
int presence_start(struct presence *presence, const struct world *world, int port);
void presence_end(struct presence *presence);

/* Around a page's wait for news. */
void presence_enter(struct presence *presence);
void presence_leave(struct presence *presence);

/* Call it often. It gives up watching once no page is left, and starts anew if the state folder has been removed. */
void presence_refresh(struct presence *presence);

/* Before the process is stopped, so that no run waits for it. */
void presence_pause(struct presence *presence);
