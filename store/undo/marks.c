#include "store/undo/marks.h"

#include "base/io.h"
#include "base/text.h"

#define MARK_VERSION 1

/* How many undos and redos are followed for one run. It also ends a loop that somebody has made by hand. */
#define MAX_FOLLOWED 4000

/* One question of whether an undo still stands. */
struct inquiry {
    const struct world *world;
    const struct strv *ignored;
    struct strv followed;
    int failure;
};

int journal_spans_add(struct journal_spans *spans, struct journal_span span)
{
    if (spans->count && spans->items[spans->count - 1].to == span.from) {
        spans->items[spans->count - 1].to = span.to;
        return 0;
    }
    if (array_grow(&spans->items, spans->count, sizeof(span)) < 0)
        return -ENOMEM;
    spans->items[spans->count++] = span;
    return 0;
}

void undo_marks_free(struct undo_marks *marks)
{
    free(marks->undone.items);
    strv_free(&marks->heirs);
    *marks = (struct undo_marks){ 0 };
}

/* The link leads to "RUN", or to "RUN:LENGTH". */
bool read_undone_link(int folder, char by[RUN_ID_SIZE], off_t *ret_up_to)
{
    char target[RUN_ID_SIZE + 24], *colon;

    if (read_link_at(folder, UNDONE_LINK, target, sizeof(target)) < 0)
        return false;
    colon = strchr(target, ':');
    *ret_up_to = 0;
    if (colon) {
        *colon = '\0';
        *ret_up_to = strtoll(colon + 1, NULL, 10);
    }
    copy_text(by, RUN_ID_SIZE, target);
    return true;
}

/* A new array of a run's lines, or NULL if it has none. A line that is cut short is left out. */
static json_t *read_lines(int folder, int *failure)
{
    auto_log_reader reader = { .fd = or_errno(openat(folder, UNDONE_IN_SETS_FILE, O_RDONLY | O_CLOEXEC)) };
    json_t *lines;
    int r;

    if (reader.fd < 0)
        return NULL;
    lines = json_array();
    while ((r = log_reader_next(&reader)) > 0) {
        auto_json *line = log_reader_record(&reader);

        if (record_number(line, "version") > MARK_VERSION)
            *failure = -EPROTO;
        else if (line && json_array_append(lines, line) < 0)
            *failure = -ENOMEM;
    }
    if (r < 0)
        *failure = r;
    return lines;
}

/* The undos that have taken back all of a run at some time. Returns whether the first is by its link. */
static bool list_undos(struct inquiry *inquiry, const char *id, struct strv *undos)
{
    auto_close int folder = store_open_run(inquiry->world, id);
    auto_json *lines = read_lines(folder, &inquiry->failure);
    char linked[RUN_ID_SIZE];
    off_t up_to;
    bool has_link = read_undone_link(folder, linked, &up_to);

    if (has_link && strv_add(undos, linked) < 0)
        inquiry->failure = -ENOMEM;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);

        if (!json_object_get(line, "spans") && strv_add(undos, json_text(line, "by")) < 0)
            inquiry->failure = -ENOMEM;
    }
    return has_link;
}

static bool is_ignored(const struct inquiry *inquiry, const char *id)
{
    return inquiry->ignored && strv_contains(inquiry->ignored, id);
}

/* One that was pruned stands. */
static bool stands(struct inquiry *inquiry, const char *id)
{
    auto_strv undos = { 0 };

    if (inquiry->followed.count >= MAX_FOLLOWED)
        inquiry->failure = -ELOOP;
    else if (strv_add(&inquiry->followed, id) < 0)
        inquiry->failure = -ENOMEM;
    if (inquiry->failure)
        return true;
    if (is_ignored(inquiry, id))
        return false;
    list_undos(inquiry, id, &undos);
    for (size_t i = 0; i < undos.count; i++)
        if (stands(inquiry, undos.items[i]))
            return false;
    return true;
}

static void raise_to(char id[RUN_ID_SIZE], const char *other)
{
    if (strcmp(other, id) > 0)
        copy_text(id, RUN_ID_SIZE, other);
}

/* For an undo that has just been found not to stand. */
static void inherit(struct inquiry *inquiry, bool was_whole, struct undo_marks *marks)
{
    for (size_t i = 0; i < inquiry->followed.count; i++) {
        const char *id = inquiry->followed.items[i];

        if (was_whole && !is_ignored(inquiry, inquiry->followed.items[0]))
            raise_to(marks->redone_by, id);
        if (strv_add(&marks->heirs, id) < 0)
            inquiry->failure = -ENOMEM;
    }
}

static void take_line(struct inquiry *inquiry, const json_t *line, struct undo_marks *marks)
{
    const json_t *spans = json_object_get(line, "spans");
    const char *by = json_text(line, "by");

    strv_free(&inquiry->followed);
    raise_to(marks->latest, by);
    if (!stands(inquiry, by)) {
        inherit(inquiry, !spans, marks);
        return;
    }
    if (!spans)
        copy_text(marks->undone_by, sizeof(marks->undone_by), by);
    for (size_t i = 0; i + 1 < json_array_size(spans); i += 2) {
        struct journal_span span = { json_integer_value(json_array_get(spans, i)),
                                     json_integer_value(json_array_get(spans, i + 1)) };

        if (journal_spans_add(&marks->undone, span) < 0)
            inquiry->failure = -ENOMEM;
    }
}

static bool is_redo(const struct world *world, const char *id)
{
    auto_close int folder = store_open_run(world, id);
    auto_json *start = store_read_start(folder);

    return json_is_true(json_object_get(start, "redo"));
}

/* An undo that is reversed by itself has a redo to stand in for the run. One that is reversed in a set has none. */
static void check_link(struct inquiry *inquiry, int folder, struct undo_marks *marks)
{
    auto_strv undos = { 0 };
    char linked[RUN_ID_SIZE];
    off_t up_to;

    if (!read_undone_link(folder, linked, &up_to) || list_undos(inquiry, linked, &undos) || !undos.count)
        return;
    strv_free(&inquiry->followed);
    if (is_redo(inquiry->world, linked) || stands(inquiry, linked))
        return;
    marks->has_void_link = true;
    raise_to(marks->latest, linked);
    inherit(inquiry, true, marks);
}

static int by_start(const void *a, const void *b)
{
    off_t first = ((const struct journal_span *)a)->from, second = ((const struct journal_span *)b)->from;

    return (first > second) - (first < second);
}

int undo_marks_read(const struct world *world, int folder, const struct strv *ignored, struct undo_marks *marks)
{
    struct inquiry inquiry = { .world = world, .ignored = ignored };
    auto_json *lines = read_lines(folder, &inquiry.failure);

    for (size_t i = 0; i < json_array_size(lines); i++)
        take_line(&inquiry, json_array_get(lines, i), marks);
    check_link(&inquiry, folder, marks);
    if (marks->undone.count)
        qsort(marks->undone.items, marks->undone.count, sizeof(struct journal_span), by_start);
    strv_free(&inquiry.followed);
    return inquiry.failure;
}

int undo_marks_add(int folder, const char *by, const struct journal_spans *spans)
{
    auto_close int fd = openat(folder, UNDONE_IN_SETS_FILE, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    auto_json *line = NULL, *numbers = NULL;
    auto_buf text = { 0 };

    if (fd < 0)
        return last_error();
    if (spans)
        numbers = json_array();
    text.failed = spans && !numbers;
    for (size_t i = 0; spans && i < spans->count; i++)
        text.failed |= json_array_append_new(numbers, json_integer(spans->items[i].from)) < 0 ||
                       json_array_append_new(numbers, json_integer(spans->items[i].to)) < 0;
    line = json_pack("{si ss sO*}", "version", MARK_VERSION, "by", by, "spans", numbers);
    /* The last line may have been cut short. */
    if (lseek(fd, 0, SEEK_END) > 0)
        buf_add_char(&text, '\n');
    if (json_add_line(&text, line) < 0)
        return -ENOMEM;
    return write_all(fd, text.data, text.length);
}
