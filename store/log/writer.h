/* Writes a run's log, from any thread of the front and of the supervisor. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#include "base/json.h"
#include "store/log/chain.h"
#include "store/log/masking.h"

#define LOG_VERSION 1

struct log_end {
    uint64_t records;
    off_t size;
    char hash[HASH_SIZE];
};

/* In memory that both processes see. There are two ends, so that a writer's death leaves one of them whole. */
struct log_shared {
    pthread_mutex_t lock;
    struct log_end ends[2];
    atomic_int current;
    atomic_int failure; /* the -errno that ended the log; nothing is written after a gap */
    bool sealed;
    int seal_failure;
};

struct audit_log {
    int folder; /* the run's; the caller's to close */
    int fd;     /* -1 without a log */
    struct log_shared *shared;
    struct masking *masking;
};

/* The log stays locked, as a sign of life, for as long as any process has it open. */
int audit_log_open(struct audit_log *log, int folder, struct log_shared *shared, struct masking *masking);

/* Appends a record with `time`, `event` and the members of `fields`, which it takes over. Secrets are masked. */
int audit_log_add(const struct audit_log *log, const char *event, json_t *fields);

/* Keeps the next place in the log for this thread, which goes straight on to fill it. Other writers wait meanwhile. */
void audit_log_reserve(const struct audit_log *log);
int audit_log_add_reserved(const struct audit_log *log, const char *event, json_t *fields);

/* For a process that is about to exit: waits until a place that another of its threads has kept is filled. */
void audit_log_await_reserved(const struct audit_log *log);

/* Notes the log's length and last hash beside it, as the link SEAL_FILE to "RECORDS:HASH". Returns that end. */
struct log_end audit_log_seal(const struct audit_log *log);
