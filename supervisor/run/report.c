#include "supervisor/run/report.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "base/json.h"
#include "supervisor/platform/platform.h"
#include "base/output.h"
#include "base/os/host.h"

#define REPORT_VERSION 1

struct report {
    const char *path; /* NULL for no report */
    int folder;       /* for a file, which is replaced */
    int stream;       /* for a pipe or a device; from stream_hold() */
};

/* Before the command runs: the front is not confined, so it must not follow a link that the command puts there. */
static int pin(struct report *report)
{
    const char *path = report->path;
    bool descriptor =
        among(path, "/dev/stdout /dev/stderr") || path_within(path, "/dev/fd") || path_within(path, "/proc/self/fd");
    auto_free char *parent = path_parent(path);
    struct stat st = { .st_mode = S_IFREG };

    if (!parent)
        return -ENOMEM;
    if (descriptor ? stat(path, &st) < 0 : lstat(path, &st) < 0 && (errno != ENOENT || !*path_name(path)))
        return last_error();
    if (S_ISDIR(st.st_mode))
        return -EISDIR;
    if (descriptor || S_ISFIFO(st.st_mode) || S_ISCHR(st.st_mode)) {
        report->stream = stream_hold(path, descriptor ? 0 : O_NOFOLLOW);
        return report->stream < 0 ? report->stream : 0;
    }
    report->folder = open(parent, O_SEARCH | O_DIRECTORY | O_CLOEXEC);
    return report->folder < 0 ? last_error() : or_errno(faccessat(report->folder, ".", W_OK, AT_EACCESS));
}

static int report_open(struct report *report, const char *path, struct error *error)
{
    int r;

    *report = (struct report){ path, -1, -1 };
    r = path ? pin(report) : 0;
    return r < 0 ? fail_with_cause(error, r, "cannot write the report to %s", path) : 0;
}

static void report_close(struct report *report)
{
    close_fd(&report->folder);
    close_fd(&report->stream);
}

static json_t *list_denials(const struct tally *tally)
{
    json_t *list = json_array();

    for (size_t i = 0, count = tally->count; i < count; i++) {
        const struct tally_texts *texts = &tally->entries[i].texts;

        json_array_append_new(list,
                              json_pack("{ss so so so sI so}", "op", texts->op, "path", json_bytes(texts->path), "rule",
                                        json_bytes(texts->rule), "program", json_bytes(texts->program), "count",
                                        (json_int_t)tally->entries[i].count, "remedy", json_bytes(texts->remedy)));
    }
    return list;
}

static json_t *list_skipped(const struct tally *tally)
{
    json_t *list = json_array();

    for (size_t i = 0, count = tally->count; i < count; i++)
        json_array_append_new(list, json_pack("{so so}", "argv", json_loads(tally->entries[i].texts.grant, 0, NULL),
                                              "reason", json_bytes(tally->entries[i].texts.rule)));
    return list;
}

static json_t *compose(const struct run *run, const char *failure)
{
    const struct board *board = run->board;
    json_t *object = json_pack(
        "{si ss si ss ss ss? so sI so so*}", "version", REPORT_VERSION, "run", run->id, "status", run->status,
        "outcome", outcome_name(run->outcome), "where", run->outside ? "outside" : "inside", "backend",
        *board->backend ? board->backend : NULL, "denials", list_denials(&board->denials), "denialsOmitted",
        (json_int_t)board->denials.omitted, "skipped", list_skipped(&board->skipped), "error", json_bytes(failure));

    if (!platform_is(ABLE_TO_SEE_DENIALS))
        json_object_set_new(object, "denialsUnknown", json_true());
    if (run->log_end.records)
        json_object_set_new(object, "logHash", json_string(run->log_end.hash));
    if (run->outcome == OUTCOME_SIGNALED)
        json_object_set_new(object, "signal", json_integer(run->signal));
    return object;
}

static int deliver(const struct report *report, const struct buf *line)
{
    auto_close int fd = -1;

    if (report->folder >= 0)
        return replace_file_at(report->folder, path_name(report->path), line->data, line->length, 0666);
    fd = stream_open(report->stream);
    return fd < 0 ? fd : write_all(fd, line->data, line->length);
}

/* `failure` is what went wrong for OUTCOME_ERROR. */
static void report_write(const struct report *report, const struct run *run, const char *failure)
{
    auto_json *object = report->path ? compose(run, failure) : NULL;
    auto_buf line = { 0 };
    int r;

    if (!report->path)
        return;
    r = json_add_line(&line, object);
    if (r == 0)
        r = deliver(report, &line);
    if (r < 0)
        log_notice("cannot write the report to %s: %s", report->path, strerror(-r));
}

int run_with_report(const struct arguments *arguments,
                    int (*carry_out)(struct run *, struct setup *, const struct arguments *, struct error *),
                    struct error *error)
{
    CLEANUP(report_close) struct report report = { NULL, -1, -1 };
    auto_setup setup = { 0 };
    auto_run run = { 0 };
    int r = report_open(&report, argument(arguments, "report"), error);

    if (r == 0)
        r = run_init(&run, &setup, error);
    if (r < 0)
        return r;
    r = carry_out(&run, &setup, arguments, error);
    report_write(&report, &run, r < 0 ? error->text : NULL);
    return r < 0 ? r : run_pass_on(&run);
}
