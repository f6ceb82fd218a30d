/* Threads that serve calls for the ptrace back end, whose one tracing thread must never block. */
#pragma once

#include "tracer/linux/broker.h"

struct work_item {
    struct call call;
    struct reply reply;
    struct work_item *next;
};

struct worker_pool {
    struct broker *broker;
    int finished; /* an eventfd, readable when worker_pool_collect() has something */
    pthread_mutex_t lock;
    pthread_cond_t work;
    struct work_item *waiting, *served;
    int idle; /* threads that no item is meant for */
};

int worker_pool_init(struct worker_pool *workers, struct broker *broker);

/* Starts another thread if none is idle. The item is the pool's until it has been collected. */
int worker_pool_submit(struct worker_pool *workers, struct work_item *item);

/* The list of items that have their reply. */
struct work_item *worker_pool_collect(struct worker_pool *workers);
