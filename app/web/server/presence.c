#include "app/web/server/presence.h"

#include "base/clock.h"
#include "store/queue/queue.h"

#define GRACE_SECONDS 3

static void close_all(struct presence *presence)
{
    close_fd(&presence->watch);
    close_fd(&presence->claim);
    close_fd(&presence->queue);
}

static int claim(struct presence *presence)
{
    close_all(presence);
    presence->queue = queue_open(presence->world, true);
    if (presence->queue < 0)
        return presence->queue;
    presence->claim = queue_claim_port(presence->queue, presence->port);
    return SMALLER(presence->claim, 0);
}

int presence_start(struct presence *presence, const struct world *world, int port)
{
    *presence = (struct presence){
        .lock = PTHREAD_MUTEX_INITIALIZER, .world = world, .port = port, .queue = -1, .claim = -1, .watch = -1
    };
    return claim(presence);
}

void presence_end(struct presence *presence)
{
    pthread_mutex_lock(&presence->lock);
    queue_release_port(presence->queue, presence->port);
    close_all(presence);
    pthread_mutex_unlock(&presence->lock);
}

static void settle_watch(struct presence *presence)
{
    if (!presence->pages && now_ms() >= presence->deadline)
        close_fd(&presence->watch);
    else if (presence->watch < 0)
        presence->watch = queue_watch(presence->queue);
}

void presence_enter(struct presence *presence)
{
    pthread_mutex_lock(&presence->lock);
    presence->pages++;
    settle_watch(presence);
    pthread_mutex_unlock(&presence->lock);
}

void presence_leave(struct presence *presence)
{
    pthread_mutex_lock(&presence->lock);
    presence->pages--;
    presence->deadline = deadline_in(GRACE_SECONDS);
    pthread_mutex_unlock(&presence->lock);
}

void presence_refresh(struct presence *presence)
{
    auto_close int queue = queue_open(presence->world, false);

    pthread_mutex_lock(&presence->lock);
    if (!queue_port_is_claimed(queue, presence->port))
        claim(presence);
    settle_watch(presence);
    pthread_mutex_unlock(&presence->lock);
}

void presence_pause(struct presence *presence)
{
    pthread_mutex_lock(&presence->lock);
    close_fd(&presence->watch);
    pthread_mutex_unlock(&presence->lock);
}
