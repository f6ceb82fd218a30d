#include "base/os/thread.h"

#include <pthread.h>

#define THREAD_STACK ((size_t)512 * 1024)

int start_thread(void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;
    int r;

    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    r = -pthread_create(&thread, &attributes, function, argument);
    pthread_attr_destroy(&attributes);
    return r;
}
