/*
 * A process that interprets name servers' replies, so that the supervisor never does. It is stile itself, under a
 * filter that leaves it only its link to the supervisor. It is started when it is first needed.
 */
#pragma once

#include <pthread.h>

struct dns_reader {
    pthread_mutex_t lock;
};

void dns_reader_init(struct dns_reader *reader);

/* Ends the process, so that it does not pass for a background job. Returns whether there was one. */
bool dns_reader_rest(struct dns_reader *reader);
