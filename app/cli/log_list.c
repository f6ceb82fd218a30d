#include "app/cli/log_list.h"

#include <fcntl.h>

#include "base/io.h"
#include "base/text.h"
#include "store/log/reader.h"
#include "store/runs/runs.h"
#include "app/cli/log_wording.h"
#include "base/output.h"

/* No string can hold this, since its quotes would be escaped. */
#define EXIT_MARK "\"event\":\"exit\""
#define TAIL_SIZE 4096
#define MAX_COMMAND 120

static json_t *find_exit_from(struct reader *reader, off_t offset)
{
    reader_seek(reader, offset);
    while (reader_next(reader) > 0)
        if (memmem(reader->line, reader->length, EXIT_MARK, strlen(EXIT_MARK)))
            return reader_record(reader);
    return NULL;
}

/* It is the last record, unless background jobs went on. */
static json_t *find_exit(struct reader *reader)
{
    off_t size = lseek(reader->fd, 0, SEEK_END);
    json_t *record = size > TAIL_SIZE ? find_exit_from(reader, size - TAIL_SIZE) : NULL;

    return record ? record : find_exit_from(reader, 0);
}

static int print_object(const char *id, const json_t *start, const json_t *end, bool live)
{
    auto_json *object = json_pack("{so sb sO* sO* sO* sO* sO* sO* sO*}", "run", json_bytes(id), "live", live, "time",
                                  json_object_get(start, "time"), "cwd", json_object_get(start, "cwd"), "argv",
                                  json_object_get(start, "argv"), "undoes", json_object_get(start, "undoes"), "status",
                                  json_object_get(end, "status"), "outcome", json_object_get(end, "outcome"), "where",
                                  json_object_get(end, "where"));

    return json_print(object);
}

static void print_row(const char *id, const json_t *start, const json_t *end, bool live, bool with_folder)
{
    auto_free char *cwd = json_to_bytes(json_object_get(start, "cwd"));
    auto_buf state = { 0 }, command = { 0 };

    if (!end)
        buf_add_text(&state, live ? "live" : "killed");
    else
        buf_printf(&state, "%s %lld", json_text(end, "outcome"), record_number(end, "status"));
    word_command(&command, start);
    clip_line(&command, MAX_COMMAND);
    if (equal(json_text(end, "where"), "outside"))
        buf_add_text(&command, " (outside)");
    if (with_folder && cwd)
        buf_printf(&command, " (in %s)", cwd);
    print_line("%s  %-12s  %s", id, buf_text(&state), buf_text(&command));
}

static int list_run(int folder, const char *id, bool all, bool json)
{
    bool live = store_run_is_live(folder);
    auto_reader reader = { .fd = -1 };
    auto_json *start = NULL, *end = NULL;
    struct error error;

    if (reader_open(&reader, folder, id, &error) < 0) {
        log_notice("%s", error.text);
        return 0;
    }
    start = reader_next(&reader) > 0 ? reader_record(&reader) : NULL;
    end = find_exit(&reader);
    if (json)
        return print_object(id, start, end, live);
    print_row(id, start, end, live, all);
    return 0;
}

int list_stored_runs(const struct setup *setup, bool all, bool json, struct error *error)
{
    auto_close int runs = store_open(&setup->world);
    auto_strv names = { 0 };
    int r = runs < 0 ? runs : list_folder_at(runs, ".", &names);

    strv_sort(&names);
    for (size_t i = names.count; r == 0 && i-- > 0;) {
        auto_close int folder = openat(runs, names.items[i], O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

        if (folder >= 0 && (all || store_run_is_ours(folder, setup)))
            r = list_run(folder, names.items[i], all, json);
    }
    return r < 0 && r != -ENOENT ? fail_with_cause(error, r, "cannot list the runs in stile's state folder") : 0;
}
