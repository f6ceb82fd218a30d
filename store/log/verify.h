/* Checks a stored log against its own hash chain, its seal and a hash that the user kept. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/error.h"
#include "base/os/sha256.h"

enum log_fault {
    LOG_SOUND,
    LOG_SEAL_DAMAGED,
    LOG_GONE,
    LOG_RECORD_EDITED, /* or moved, or one before it was dropped */
    LOG_SEAL_DIFFERS,  /* the chain holds, but was made anew */
    LOG_RECORD_TOO_LONG,
    LOG_SHORTER_THAN_SEAL,
    LOG_LACKS_GIVEN_HASH,
};

struct log_check {
    enum log_fault fault;
    uint64_t records;     /* that hold; a fault is in the next one */
    char hash[HASH_SIZE]; /* of the last of those */
    bool is_live, is_sealed;
    bool is_torn; /* an unfinished line follows */
    uint64_t sealed_records;
    uint64_t given_record; /* the one that has the given hash, counted from 1 */
};

/* `given` may be NULL. A broken log is a finding, and no failure. */
int log_verify(int folder, const char *id, const char *given, struct log_check *check, struct error *error);

/* Appends what is wrong with a log that is not sound. */
void log_check_describe(const struct log_check *check, struct buf *out);
