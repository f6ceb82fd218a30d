#include "store/log/verify.h"

#include <inttypes.h>
#include <strings.h>

#include "base/io.h"
#include "base/text.h"
#include "store/log/chain.h"
#include "store/log/reader.h"
#include "store/runs/runs.h"
#include "base/output.h"

#define HASH_LENGTH (HASH_SIZE - 1)
#define TAIL_LENGTH (sizeof(HASH_OPENING HASH_CLOSING) - 1 + HASH_LENGTH)
#define HEX_DIGITS "0123456789abcdefABCDEF"

struct check {
    const char *id, *given;
    bool live, sealed;
    uint64_t seal_records, given_record;
    char seal_hash[HASH_SIZE], hash[HASH_SIZE];
};

static bool is_hash(const char *text)
{
    return strlen(text) == HASH_LENGTH && strspn(text, HEX_DIGITS) == HASH_LENGTH;
}

static int read_seal(int folder, struct check *check)
{
    char text[2 * HASH_SIZE], *end;
    int r = read_link_at(folder, SEAL_FILE, text, sizeof(text));

    if (r < 0)
        return r == -ENOENT ? 0 : r;
    check->sealed = true;
    check->seal_records = strtoull(text, &end, 10);
    if (end == text || *end != ':' || (check->seal_records && !is_hash(end + 1)))
        return -EINVAL;
    copy_text(check->seal_hash, HASH_SIZE, end + 1);
    return 0;
}

/* Whether the line carries the hash that follows from `hash`, which then becomes that. */
static bool extends_chain(const struct reader *reader, char hash[HASH_SIZE])
{
    char next[HASH_SIZE], tail[TAIL_LENGTH + 1];

    if (reader->length <= TAIL_LENGTH)
        return false;
    sha256_hex(hash, reader->line, reader->length - TAIL_LENGTH, next);
    stpcpy(stpcpy(stpcpy(tail, HASH_OPENING), next), HASH_CLOSING);
    memcpy(hash, next, HASH_SIZE);
    return memcmp(reader->line + reader->length - TAIL_LENGTH, tail, TAIL_LENGTH) == 0;
}

static int broken(const struct check *check, uint64_t record, const char *how)
{
    print_line("broken: run %s: record %" PRIu64 " %s", check->id, record, how);
    return 1;
}

static int conclude(const struct check *check, const struct reader *reader)
{
    if (reader->number < check->seal_records)
        return broken(check, reader->number + 1, "is cut off: the seal counts more records");
    if (check->given && !check->given_record)
        return broken(check, reader->number + 1, "is cut off, or the log was rewritten: no record has the given hash");
    print_line("ok: run %s: %" PRIu64 " records, last hash %s", check->id, reader->number,
               reader->number ? check->hash : "none");
    if (!check->sealed)
        print_line("note: the log has no seal, %s; it is valid up to its last whole record",
                   check->live ? "since the run is still live" : "as after a killed run");
    else if (reader->number > check->seal_records)
        print_line("note: the seal covers %" PRIu64 " records; the rest come from background jobs, %s",
                   check->seal_records, check->live ? "which are still live" : "which did not end in order");
    if (check->given && check->given_record < reader->number)
        print_line("note: the given hash covers the first %" PRIu64 " records", check->given_record);
    if (reader->torn)
        print_line("note: an unfinished line follows the last record");
    return 0;
}

int verify_log(int folder, const char *id, const char *hash, struct error *error)
{
    auto_reader reader = { .fd = -1 };
    struct check check = { .id = id, .given = hash, .live = store_run_is_live(folder) };
    int r;

    if (hash && !is_hash(hash))
        return fail(error, -EINVAL, "--hash takes %d hexadecimal digits, such as a report's logHash", HASH_LENGTH);
    /* The seal comes first, so that a live run's cannot get ahead of what is read. */
    if (read_seal(folder, &check) < 0) {
        print_line("broken: run %s: the seal is damaged", id);
        return 1;
    }
    r = reader_open(&reader, folder, id, error);
    if (r < 0)
        return r == -ENOENT && (check.sealed || hash) ? broken(&check, 1, "is cut off: the log is gone") : r;
    while ((r = reader_next(&reader)) > 0) {
        if (!extends_chain(&reader, check.hash))
            return broken(&check, reader.number, "was edited or moved, or one before it was dropped");
        if (reader.number == check.seal_records && !equal(check.hash, check.seal_hash))
            return broken(&check, reader.number, "does not match the seal: the log was rewritten");
        if (hash && strcasecmp(hash, check.hash) == 0)
            check.given_record = reader.number;
    }
    if (r == -EFBIG)
        return broken(&check, reader.number + 1, "is longer than any that stile writes");
    return r < 0 ? fail_with_cause(error, r, "cannot read the log of run %s", id) : conclude(&check, &reader);
}
