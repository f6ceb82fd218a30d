/* macOS has no robust mutex, and needs none: under Seatbelt only one process of a run takes these locks. */
#include "base/os/shared_lock.h"

void shared_lock_init(pthread_mutex_t *lock)
{
    pthread_mutex_init(lock, NULL);
}

bool shared_lock(pthread_mutex_t *lock)
{
    pthread_mutex_lock(lock);
    return true;
}
