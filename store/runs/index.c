#include "store/runs/index.h"

#include "base/io.h"

/* No string can hold this, since its quotes would be escaped. */
#define EXIT_MARK "\"event\":\"exit\""
#define TAIL_SIZE 4096

static json_t *find_exit_from(struct log_reader *reader, off_t offset)
{
    log_reader_seek(reader, offset);
    while (log_reader_next(reader) > 0)
        if (memmem(reader->line, reader->length, EXIT_MARK, strlen(EXIT_MARK)))
            return log_reader_record(reader);
    return NULL;
}

/* It is the last record, unless background jobs went on. */
static json_t *find_exit(struct log_reader *reader)
{
    off_t size = lseek(reader->fd, 0, SEEK_END);
    json_t *record = NULL;

    if (size > TAIL_SIZE)
        record = find_exit_from(reader, size - TAIL_SIZE);
    if (record)
        return record;
    return find_exit_from(reader, 0);
}

static int summarize(int folder, const char *id, int (*each)(const struct run_summary *, void *), void *context)
{
    struct run_summary summary = { .id = id, .is_live = store_run_is_live(folder) };
    auto_json *start = NULL, *exit = NULL;
    auto_log_reader reader = { .fd = -1 };
    struct error error;

    if (log_reader_open(&reader, folder, id, &error) < 0) {
        summary.failure = error.text;
        return each(&summary, context);
    }
    if (log_reader_next(&reader) > 0)
        summary.start = start = log_reader_record(&reader);
    summary.exit = exit = find_exit(&reader);
    return each(&summary, context);
}

int index_list_runs(const struct setup *setup, bool all, int (*each)(const struct run_summary *run, void *context),
                    void *context)
{
    auto_close int runs = store_open(&setup->world);
    auto_strv names = { 0 };
    int r;

    if (runs == -ENOENT)
        return 0;
    if (runs < 0)
        return runs;
    r = list_folder_at(runs, ".", &names);
    strv_sort(&names);
    for (size_t i = names.count; r == 0 && i-- > 0;) {
        auto_close int folder = open_folder(runs, names.items[i]);

        if (folder >= 0 && (all || store_run_is_ours(folder, setup)))
            r = summarize(folder, names.items[i], each, context);
    }
    return r;
}
