#include "tracer/linux/crew.h"

#include <sys/eventfd.h>

#include "tracer/linux/trap_method.h"

#define MAX_IDLE 4

int crew_init(struct crew *crew, struct broker *broker)
{
    *crew = (struct crew){ broker, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), PTHREAD_MUTEX_INITIALIZER,
                           PTHREAD_COND_INITIALIZER };
    if (crew->finished < 0)
        return last_error();
    return 0;
}

static void *work(void *argument)
{
    struct crew *crew = argument;

    for (bool stays = true; stays;) {
        struct errand *errand;

        pthread_mutex_lock(&crew->lock);
        while (!crew->waiting)
            pthread_cond_wait(&crew->work, &crew->lock);
        errand = crew->waiting;
        crew->waiting = errand->next;
        pthread_mutex_unlock(&crew->lock);

        errand->reply = broker_serve(crew->broker, &errand->call);

        pthread_mutex_lock(&crew->lock);
        errand->next = crew->served;
        crew->served = errand;
        stays = crew->idle < MAX_IDLE;
        crew->idle += stays;
        pthread_mutex_unlock(&crew->lock);
        eventfd_write(crew->finished, 1);
    }
    return NULL;
}

int crew_submit(struct crew *crew, struct errand *errand)
{
    int r = 0;

    pthread_mutex_lock(&crew->lock);
    if (crew->idle > 0)
        crew->idle--;
    else
        r = start_thread(work, crew);
    if (r == 0) {
        errand->next = crew->waiting;
        crew->waiting = errand;
    }
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_signal(&crew->work);
    return r;
}

struct errand *crew_collect(struct crew *crew)
{
    struct errand *served;
    eventfd_t count;

    eventfd_read(crew->finished, &count);
    pthread_mutex_lock(&crew->lock);
    served = take_pointer(&crew->served);
    pthread_mutex_unlock(&crew->lock);
    return served;
}
