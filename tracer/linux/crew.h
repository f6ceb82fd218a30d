/* Threads that serve calls for the ptrace back end, whose one tracing thread must never block. */
#pragma once

#include "tracer/linux/broker.h"

struct errand {
    struct call call;
    struct reply reply;
    struct errand *next;
};

struct crew {
    struct broker *broker;
    int finished; /* an eventfd, readable when crew_collect() has something */
    pthread_mutex_t lock;
    pthread_cond_t work;
    struct errand *waiting, *served;
    int idle; /* threads that no errand is meant for */
};

int crew_init(struct crew *crew, struct broker *broker);

/* Starts another thread if none is idle. The errand is the crew's until it has been collected. */
int crew_submit(struct crew *crew, struct errand *errand);

/* The list of errands that have their reply. */
struct errand *crew_collect(struct crew *crew);
