#include "app/cli/log_verify.h"

#include <inttypes.h>

#include "base/output.h"
#include "store/log/verify.h"

static void print_sound(const char *id, const struct log_check *check)
{
    print_line("ok: run %s: %" PRIu64 " records, last hash %s", id, check->records,
               check->records ? check->hash : "none");
    if (!check->is_sealed)
        print_line("note: the log has no seal, %s; it is valid up to its last whole record",
                   check->is_live ? "since the run is still live" : "as after a killed run");
    else if (check->records > check->sealed_records)
        print_line("note: the seal covers %" PRIu64 " records; the rest come from background jobs, %s",
                   check->sealed_records, check->is_live ? "which are still live" : "which did not end in order");
    if (check->given_record && check->given_record < check->records)
        print_line("note: the given hash covers the first %" PRIu64 " records", check->given_record);
    if (check->is_torn)
        print_line("note: an unfinished line follows the last record");
}

int print_log_check(int folder, const char *id, const char *given, struct error *error)
{
    auto_buf fault = { 0 };
    struct log_check check;
    int r = log_verify(folder, id, given, &check, error);

    if (r < 0)
        return r;
    if (check.fault == LOG_SOUND) {
        print_sound(id, &check);
        return 0;
    }
    log_check_describe(&check, &fault);
    print_line("broken: run %s: %s", id, buf_text(&fault));
    return 1;
}
