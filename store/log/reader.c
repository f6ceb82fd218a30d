#include "store/log/reader.h"

#include <fcntl.h>

#include "base/io.h"
#include "store/layout.h"
#include "store/log/writer.h"

#define CHUNK (64 * 1024)
/* The kernel takes 6 MiB of arguments, and JSON spends up to six bytes on one. */
#define MAX_LINE (40 * 1024 * 1024)

int log_reader_open(struct log_reader *reader, int folder, const char *id, struct error *error)
{
    auto_json *start = NULL;

    *reader = (struct log_reader){ .fd = openat(folder, LOG_FILE, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) };
    if (reader->fd < 0)
        return fail_with_cause(error, last_error(), "cannot open the log of run %s", id);
    if (log_reader_next(reader) > 0)
        start = log_reader_record(reader);
    log_reader_seek(reader, 0);
    if (record_number(start, "version") > LOG_VERSION)
        return fail(error, -EPROTO, "the log of run %s has version %lld; this stile reads up to version %d", id,
                    record_number(start, "version"), LOG_VERSION);
    return 0;
}

void log_reader_close(struct log_reader *reader)
{
    close_fd(&reader->fd);
    buf_free(&reader->window);
}

void log_reader_seek(struct log_reader *reader, off_t offset)
{
    reader->offset = offset;
    reader->window.length = reader->used = 0;
    reader->number = 0;
}

/* An unfinished line is read afresh each time, since the writer may have taken it back. */
static int refill(struct log_reader *reader)
{
    struct buf *window = &reader->window;

    reader->offset += (off_t)reader->used;
    window->length = reader->used = 0;
    while (window->length < MAX_LINE) {
        char *fresh;
        ssize_t got;

        if (!buf_reserve(window, CHUNK))
            return -ENOMEM;
        fresh = window->data + window->length;
        got = pread(reader->fd, fresh, CHUNK, reader->offset + (off_t)window->length);
        if (got <= 0)
            return or_errno(got);
        window->length += (size_t)got;
        if (memchr(fresh, '\n', (size_t)got))
            return 1;
    }
    return -EFBIG;
}

static size_t next_length(const struct log_reader *reader)
{
    size_t left = reader->window.length - reader->used;
    const char *end = NULL;

    if (left)
        end = memchr(reader->window.data + reader->used, '\n', left);
    if (!end)
        return 0;
    return (size_t)(end + 1 - reader->window.data) - reader->used;
}

int log_reader_next(struct log_reader *reader)
{
    int r;

    if (next_length(reader))
        r = 1;
    else
        r = refill(reader);
    reader->torn = r == 0 && reader->window.length;
    if (r <= 0)
        return r;
    reader->line = reader->window.data + reader->used;
    reader->length = next_length(reader);
    reader->used += reader->length;
    reader->number++;
    return 1;
}

json_t *log_reader_record(const struct log_reader *reader)
{
    auto_json *record = json_loadb(reader->line, reader->length, 0, NULL);

    if (!json_is_object(record))
        return NULL;
    return json_incref(record);
}

bool store_run_is_live(int folder)
{
    auto_close int fd = openat(folder, LOG_FILE, O_RDONLY | O_CLOEXEC);

    return is_write_locked(fd);
}
