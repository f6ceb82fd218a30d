#include "store/undo/journal_reader.h"

#include "base/path.h"
#include "base/text.h"
#include "store/undo/path_opener.h"

#define WINDOW_SIZE (64 * 1024)
#define MAX_RECORD (4 * MAX_PATH_LENGTH)

#define auto_cursor CLEANUP(journal_cursor_free) struct journal_cursor

void journal_cursor_free(struct journal_cursor *cursor)
{
    buf_free(&cursor->window);
    buf_free(&cursor->paths[0]);
    buf_free(&cursor->paths[1]);
}

/* Steps over one record, and returns its length; 0 at the end, or at one that is cut short. */
static ssize_t cursor_next(struct journal_cursor *cursor)
{
    struct buf *window = &cursor->window;
    size_t length = 0;

    if (window->length)
        length = record_length(window->data + cursor->used, window->length - cursor->used);
    for (size_t wanted = WINDOW_SIZE; !length && cursor->at < cursor->end; wanted *= 2) {
        ssize_t count;

        window->length = cursor->used = 0;
        if (wanted > MAX_RECORD)
            return -EBADMSG;
        if (!buf_reserve(window, wanted))
            return -ENOMEM;
        count = pread(cursor->fd, window->data, wanted, cursor->at);
        if (count < 0)
            return last_error();
        window->length = (size_t)count;
        length = record_length(window->data, window->length);
        if (!length && window->length < wanted)
            return 0;
    }
    if (!length || cursor->at + (off_t)length > cursor->end)
        return 0;
    cursor->bytes = window->data + cursor->used;
    cursor->used += length;
    cursor->at += (off_t)length;
    return (ssize_t)length;
}

static const char *relocate(const struct journal_info *info, const char *path, struct buf *room)
{
    for (size_t i = 0; info && i < info->project_count; i++) {
        const struct journal_project *project = &info->projects[i];
        const char *rest = NULL;

        if (project->now)
            rest = path_below(path, project->path);
        if (!rest)
            continue;
        buf_cut(room, 0);
        buf_printf(room, "%s%s%s", project->now, *rest ? "/" : "", rest);
        return buf_text(room);
    }
    return path;
}

int journal_cursor_read(struct journal_cursor *cursor, const struct journal_info *info, struct record *ret)
{
    ssize_t length = cursor_next(cursor);

    if (length > 0)
        length = record_parse(cursor->bytes, (size_t)length, ret);
    if (length <= 0)
        return (int)length;
    ret->path = relocate(info, ret->path, &cursor->paths[0]);
    if (record_is_move(ret))
        ret->other = relocate(info, ret->other, &cursor->paths[1]);
    if (cursor->paths[0].failed || cursor->paths[1].failed)
        return -ENOMEM;
    return 1;
}

static int add_project(struct journal_info *info, const struct record *record)
{
    struct journal_project *project;

    if (array_grow(&info->projects, info->project_count, sizeof(*project)) < 0)
        return -ENOMEM;
    project = &info->projects[info->project_count++];
    *project = (struct journal_project){ .path = strdup(record->path), .identity = strdup(record->other) };
    if (!project->path || !project->identity)
        return -ENOMEM;
    return 0;
}

/* Only the few records that are about the journal itself are parsed. */
static int outline_records(struct journal_cursor *cursor, struct journal_info *info)
{
    off_t reached = info->version == 1 ? 0 : INT64_MAX;
    ssize_t length;

    while ((length = cursor_next(cursor)) > 0) {
        struct record record = { .type = (enum record_type)cursor->bytes[0], .path = "", .other = "" };

        if (strchr("NPU", (int)record.type) && record_parse(cursor->bytes, (size_t)length, &record) < 0)
            return -EBADMSG;
        if (record.type == RECORD_LENGTH)
            reached = strtoll(record.path, NULL, 10);
        if (record.type == RECORD_PROJECT && add_project(info, &record) < 0)
            return -ENOMEM;
        if (record.type == RECORD_UNDONE)
            copy_text(info->undone_by, sizeof(info->undone_by), record.path);
        if (cursor->bytes[1] == '+')
            continue;
        if (record.type != RECORD_UNDONE)
            info->ended = record.type == RECORD_END;
        info->last_change = info->length;
        info->length = cursor->at;
    }
    info->is_cut = info->length < reached;
    return (int)length;
}

int journal_read_info(int fd, struct journal_info *info, struct error *error)
{
    auto_cursor cursor = { .fd = fd, .at = sizeof(JOURNAL_HEADER) - 1 };
    char header[sizeof(JOURNAL_HEADER)] = "";
    const char *version;
    struct stat st;
    int r;

    if (fstat(fd, &st) < 0 || pread(fd, header, sizeof(header) - 1, 0) < 0)
        return fail_with_cause(error, last_error(), "cannot read its undo journal");
    info->broke_off = (st.st_mode & 0777) == JOURNAL_INCOMPLETE_MODE;
    info->modified = st.st_mtim;
    if (st.st_size < cursor.at) {
        info->is_cut = true;
        return 0;
    }
    version = after_prefix(header, JOURNAL_MAGIC);
    if (version)
        info->version = (int)strtol(version, NULL, 10);
    else
        info->version = 0;
    if (info->version < 1)
        return fail(error, -EBADMSG, "its undo journal is damaged");
    if (info->version > JOURNAL_VERSION)
        return fail(error, -EPROTO, "its undo journal is from a newer stile");
    info->start = info->length = info->last_change = cursor.at;
    cursor.end = st.st_size;
    r = outline_records(&cursor, info);
    if (r == -EBADMSG)
        return fail(error, r, "its undo journal is damaged near byte %lld", (long long)cursor.at);
    if (r < 0)
        return fail_with_cause(error, r, "cannot read its undo journal");
    return 0;
}

void journal_info_free(struct journal_info *info)
{
    for (size_t i = 0; i < info->project_count; i++) {
        free(info->projects[i].path);
        free(info->projects[i].identity);
        free(info->projects[i].now);
    }
    free(info->projects);
    *info = (struct journal_info){ 0 };
}

/* The change was not made if what its last removal or move names is still there. */
void journal_drop_unmade_change(int fd, struct journal_info *info)
{
    auto_cursor cursor = { .fd = fd, .at = info->last_change, .end = info->length };
    auto_path_opener(opener);
    bool still_there = false;
    struct record record;

    while (!info->ended && journal_cursor_read(&cursor, info, &record) > 0) {
        struct file_state state;

        if (record.type == RECORD_DELETED || record_is_move(&record))
            still_there =
                path_opener_state(&opener, record.path, &state, NULL) == 0 && same_file(&state, &record.state);
    }
    if (still_there)
        info->length = info->last_change;
}

int journal_read_span(int fd, off_t from, off_t to, const struct journal_info *info, struct change_tree *tree)
{
    auto_cursor cursor = { .fd = fd, .at = from, .end = to };
    struct record record;
    int r;

    while ((r = journal_cursor_read(&cursor, info, &record)) > 0) {
        r = change_tree_add(tree, &record);
        if (r < 0)
            return r;
    }
    return r;
}
