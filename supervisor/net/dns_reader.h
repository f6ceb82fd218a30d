/*
 * A process that interprets name servers' replies, so that the supervisor never does. It is stile itself, under a
 * filter that leaves it only its link to the supervisor. It is started when it is first needed. The caller reaps it,
 * as one child among others. Safe from many threads.
 */
#pragma once

#include <pthread.h>
#include <sys/time.h>

#include "base/os/process.h"
#include "supervisor/ask/answer.h"
#include "supervisor/net/dns_interpret.h"

struct dns_reader {
    /* Whether no command can change what the dynamic loader loads. Else a dynamically linked stile only forks. */
    bool trusts_loader;
    /* After so long without work the process ends by itself, so that it never keeps a supervisor from ending. */
    struct timeval idle_limit;

    pthread_mutex_t lock;
    int link;  /* -1 while there is no process */
    int pidfd; /* -1 too where pidfd_open() is refused */
    struct process_id process;
    pthread_mutex_t starting; /* held too from before a process exists until `process` names it */
};

void dns_reader_init(struct dns_reader *reader);

/* Starts the process if there is none, without waiting for it to be ready. */
void dns_reader_prepare(struct dns_reader *reader);

/*
 * Has a reply interpreted, and checks the result. A process that has died, hangs or talks nonsense is replaced.
 * -EBADMSG for a malformed reply, -EIO if the replacements fail too, and else as in dns_wait.h.
 */
int dns_reader_read(struct dns_reader *reader, const struct dns_question *question, const struct buf *reply,
                    const struct wait_limit *limit, struct dns_reading *ret);

/* 1 if this is the reader's process, 0 if not, and -EAGAIN while one is being started. It never waits. */
int dns_reader_recognize(struct dns_reader *reader, struct process_id process);

/*
 * Ends the process, so that it does not pass for a background job, and leaves it ready to be reaped. Returns whether
 * there was one. An exchange that is under way starts another.
 */
bool dns_reader_rest(struct dns_reader *reader);
