/* A lock in memory that several processes share, which survives the death of its holder. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

void shared_lock_init(pthread_mutex_t *lock);

/* False if the last holder died with it, and may have left its work half done. The lock is taken either way. */
bool shared_lock(pthread_mutex_t *lock);
