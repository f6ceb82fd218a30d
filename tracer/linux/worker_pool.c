#include "tracer/linux/worker_pool.h"

#include <sys/eventfd.h>

#include "base/os/thread.h"
#include "tracer/linux/trap_method.h"

#define MAX_IDLE 4

int worker_pool_init(struct worker_pool *workers, struct broker *broker)
{
    *workers = (struct worker_pool){ broker, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), PTHREAD_MUTEX_INITIALIZER,
                                     PTHREAD_COND_INITIALIZER };
    if (workers->finished < 0)
        return last_error();
    return 0;
}

static void *work(void *argument)
{
    struct worker_pool *workers = argument;

    for (bool stays = true; stays;) {
        struct work_item *item;

        pthread_mutex_lock(&workers->lock);
        while (!workers->waiting)
            pthread_cond_wait(&workers->work, &workers->lock);
        item = workers->waiting;
        workers->waiting = item->next;
        pthread_mutex_unlock(&workers->lock);

        item->reply = broker_serve(workers->broker, &item->call);

        pthread_mutex_lock(&workers->lock);
        item->next = workers->served;
        workers->served = item;
        stays = workers->idle < MAX_IDLE;
        workers->idle += stays;
        pthread_mutex_unlock(&workers->lock);
        eventfd_write(workers->finished, 1);
    }
    return NULL;
}

int worker_pool_submit(struct worker_pool *workers, struct work_item *item)
{
    int r = 0;

    pthread_mutex_lock(&workers->lock);
    if (workers->idle > 0)
        workers->idle--;
    else
        r = start_thread(work, workers);
    if (r == 0) {
        item->next = workers->waiting;
        workers->waiting = item;
    }
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_signal(&workers->work);
    return r;
}

struct work_item *worker_pool_collect(struct worker_pool *workers)
{
    struct work_item *served;
    eventfd_t count;

    eventfd_read(workers->finished, &count);
    pthread_mutex_lock(&workers->lock);
    served = take_pointer(&workers->served);
    pthread_mutex_unlock(&workers->lock);
    return served;
}
